PLAIN = "name: plain\nprompt: Be brief.\n"
WORKER = PLAIN + "os_env:\n  sandbox:\n    write_paths: [.]\n"
ASKING = WORKER + "policies:\n  ask:\n    handler: ask_on_os_tools\n"


def with_policy(handler, base=WORKER, **parameters):
    listed = ", ".join(f"{name}: {value}" for name, value in parameters.items())
    return f"{base}policies:\n  limit:\n    handler: {handler}\n    factory_params: {{{listed}}}\n"

from runtime.agent import AgentRunner
from runtime.events import EVENT, Message, Resumed
from runtime.log import Log
from runtime.running import RunningTurn, recover
from runtime.spec.reader import read_agent


class Talk:
    """One conversation with an agent, on the real SDK and in the real sandbox."""

    def __init__(self, source, host):
        self.spec, self.host, self.log = read_agent(source).runnable(), host, Log("test")
        self.agent = AgentRunner.of(self.spec)

    def start(self, text="Go"):
        self.begun = len(self.log.events)
        self.log.append(Message(text=text))
        self.running = RunningTurn(self.log, self.agent.run(self.log, self.host))

    async def turn(self, text="Go"):
        self.start(text)
        return await self.running.ended

    async def restart(self):
        """Go on from what was stored, as a new process would."""
        await self.log.flush()
        stored = [EVENT.validate_json(event.model_dump_json()) for event in self.log.events]
        self.running.stop()
        await self.running.ended
        await self.agent.close()
        self.log = Log("test", stored)
        recover(self.log)
        if self.log.transcript.waiting:
            self.running = RunningTurn(self.log, self.agent.run(self.log, self.host))

    async def wait_for(self, kind, count=1):
        await self.log.until(lambda: len(self.events(kind)) >= count or self.events("turn_ended"))
        return self.events(kind)[count - 1]

    def events(self, kind):
        return [event for event in self.log.events[self.begun :] if event.kind == kind]

    @property
    def reply(self):
        return "".join(event.text for event in self.events("text"))

    @property
    def results(self):
        by_id = {result.id: result for result in self.events("tool_result")}
        return [by_id[call.id] for call in self.events("tool_call")]

    @property
    def outcomes(self):
        return ["refused" if result.refused else "failed" if result.is_error else "ran" for result in self.results]


def reloaded(log):
    return Log("test", [EVENT.validate_json(event.model_dump_json()) for event in log.events])


async def resume(conversation, model, *steps):
    """From the stored events alone, as after a restart."""
    model.will(*steps)
    conversation.log = log = reloaded(conversation.log)
    assert log.transcript.resumable
    log.append(Resumed())
    ended = await RunningTurn(log, conversation.agent.run(log, conversation.host)).ended
    assert not model.steps and reloaded(log).transcript.history == log.transcript.history
    assert log.transcript.history_bytes == sum(entry.size for entry in log.transcript.history)
    return ended.status

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import accept_link, launch

expect.set_options(timeout=30_000)


# Playwright keeps an event loop running while it is open, and async tests need the thread to themselves.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = launch(playwright)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, request):
    """A page whose console must stay clean, which also shows that nothing broke the content security policy."""
    # The page must close first: it complains of a server that is killed under it, and keeps a shared one busy.
    for name in {"fresh", "server"} & set(request.fixturenames):
        request.getfixturevalue(name)
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    page, complaints = context.new_page(), []
    page.set_default_timeout(30_000)
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.expected_complaints = []
    yield page
    context.close()
    assert [text for text in complaints if not any(part in text for part in page.expected_complaints)] == []


@pytest.fixture(scope="session")
def cookies():
    return []


@pytest.fixture
def signed_in(page, ada, cookies):
    if cookies:
        page.context.add_cookies(cookies)
    else:
        accept_link(page, ada.link)
        cookies += page.context.cookies()
    return page


@pytest.fixture
def studio(signed_in, ada):
    def open_studio(source, tab="overview"):
        agent = ada.agent(source)
        signed_in.goto(f"{ada.installation.url}/agents/{agent}/#{tab}")
        return agent

    return open_studio

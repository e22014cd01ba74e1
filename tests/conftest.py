import shutil

import pytest
from playwright.sync_api import sync_playwright
from support import WORK, Workspace, get_quick_parameters, save_tiny_encoder

from beacon.config.shipped import SHIPPED_CONF
from beacon.config.validation import check_parameters
from beacon.config_loader import ConfigLoader
from beacon.framework.start import start_kedro


def pytest_configure():
    start_kedro()  # before any test swaps stderr, which the log handler holds on to
    from kedro.framework.project import settings

    # Without kedro-viz's hook, which the checkout's directory would add, and with one of our own.
    settings.set("HOOKS", (*settings.HOOKS[:2], WORK))


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def parameters(tiny_encoder):
    """Make validated parameters: those of `base` with the tiny encoder, plus overrides."""

    def make(env="base", **overrides):
        quick = get_quick_parameters(tiny_encoder) if env == "base" else {}
        for group, values in overrides.items():
            quick[group] = quick.get(group, {}) | values
        loader = ConfigLoader(str(SHIPPED_CONF), env, quick)
        return check_parameters(loader["parameters"])

    return make


@pytest.fixture
def workspace(tmp_path, tiny_encoder):
    return Workspace(tmp_path, tiny_encoder)


@pytest.fixture(scope="session")
def study(tmp_path_factory, tiny_encoder):
    """A finished two-seed study of everything. Tests that change it take `study_copy`."""
    workspace = Workspace(tmp_path_factory.mktemp("study"), tiny_encoder)
    workspace.output = workspace.run_cli(
        "study", "--seeds", "42,100", "--controls", "--stack"
    ).stdout
    workspace.first_run = list(workspace.executed_nodes)
    return workspace


@pytest.fixture
def study_copy(study, workspace):
    shutil.copytree(study.directory / "data", workspace.directory / "data", symlinks=True)
    return workspace


@pytest.fixture(scope="session")
def categorized(tmp_path_factory, tiny_encoder):
    workspace = Workspace(tmp_path_factory.mktemp("categories"), tiny_encoder)
    workspace.output = workspace.run_cli("run", "--pipeline=categories").stdout
    return workspace


@pytest.fixture
def browser_page():
    """A Chromium page. A console error, a dialog or a network request fails the test."""
    executable = shutil.which("chromium") or shutil.which("google-chrome")
    if not executable:
        pytest.skip("Chromium is not installed")
    problems = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-quic"])
        page = browser.new_page()
        page.on(
            "console", lambda message: message.type == "error" and problems.append(message.text)
        )
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
        yield page
        browser.close()
    assert problems == []


@pytest.fixture(scope="module")
def chromium():
    executable = shutil.which("chromium") or shutil.which("google-chrome")
    if not executable:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """A script error, a dialog, or a request that leaves this machine fails the test."""
    problems = []

    def note(message):
        if message.type == "error" and "ERR_CONNECTION_REFUSED" not in message.text:
            problems.append(message.text)

    local = ("file:", "data:", "about:", "http://127.0.0.1:")
    with chromium.new_context() as context:
        context.on("console", note)
        context.on("weberror", lambda error: problems.append(str(error.error)))
        context.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        context.on("request", lambda r: r.url.startswith(local) or problems.append(r.url))
        yield context.new_page()
    assert problems == []

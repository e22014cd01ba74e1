"""The `beacon` command. Each subcommand imports what it needs, so that `--help` is instant."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from beacon.config.garbage_collection import tune_garbage_collector
from beacon.errors import BeaconError, describe_system_error

# Kedro adds this group's commands to its own, and would let ours hide `kedro run`.
cli = click.Group("beacon")


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Treat leading options as those of `run`, which is how Kedro runs a packaged project."""
        is_run = args and args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")
        return super().parse_args(ctx, ["run", *args] if is_run else args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BeaconError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:  # as in `| head`; click ends quietly
            raise
        except OSError as error:
            raise click.ClickException(describe_system_error(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="beacon-trials")
def main() -> None:
    """Classify clinical-trial eligibility criteria."""
    tune_garbage_collector()


for module in iter_modules(__path__):
    for command in getattr(import_module(f"{__name__}.{module.name}"), "COMMANDS", ()):
        main.add_command(command)

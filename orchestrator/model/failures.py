"""The message of a failed build: its cause, then its command. Builds with equal causes failed alike."""

_BEFORE_THE_COMMAND = "\nThe command was: "


def failure_message(cause: str, command: str) -> str:
    return f"{cause}{_BEFORE_THE_COMMAND}{command}"


def cause_of(message: str) -> str:
    """Any failure's message, without a command, which differs with each flag and param."""
    return message.partition(_BEFORE_THE_COMMAND)[0]

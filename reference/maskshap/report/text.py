"""Users' text, made safe to show."""


def printable(text: object) -> str:
    r"""One line in which control characters are spelt out, so that none can steer a terminal.

    >>> print(printable("red\x1b[31m\n"))
    red\x1b[31m\n
    """
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))

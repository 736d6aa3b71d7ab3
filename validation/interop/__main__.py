from validation.interop.command import command

command()

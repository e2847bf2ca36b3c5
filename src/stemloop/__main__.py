from stemloop.cli.main import run

run()

"""A program may fork while another of its threads is inside the library."""

import sys

from support import run

_START = """
import os, signal, sys, threading, optpy

signal.alarm(120)
inside, forked = threading.Event(), threading.Event()
thread = threading.Thread(target=lambda: optpy.parse(""))
"""


def run_host(program):
    run(sys.executable, "-c", _START + program)


def test_a_fork_during_a_lazy_import():
    run_host("""
def pause(event, details):
    if event == "import" and details[0] == "optpy.pipeline.route" and not inside.is_set():
        inside.set()
        forked.wait()

sys.addaudithook(pause)
thread.start()
inside.wait()
if (child := os.fork()) == 0:
    signal.alarm(60)
    os._exit(len(optpy.parse("@g = global i8 0").global_values) - 1)
forked.set()
thread.join()
assert os.waitpid(child, 0)[1] == 0
""")


def test_a_fork_while_the_helper_is_started():
    run_host("""
import subprocess

close = subprocess.Popen._close_pipe_fds

def pause(*arguments):
    inside.set()
    forked.wait(0.5)
    close(*arguments)

subprocess.Popen._close_pipe_fds = pause
reader, writer = os.pipe()
thread.start()
inside.wait()
if os.fork() == 0:
    os.close(writer)
    os.read(reader, 1)
    os._exit(0)
forked.set()
thread.join()
""")

"""Signals, threads, forks, garbage collection and exit."""

import gc
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import vkeinsum as vk
from support import assert_same, run_script, small

# Hours of work in no memory.
ENDLESS = """
        import os, signal, threading, time
        import vkeinsum as vk
        x = vk.ones(1000, "float32")
        def endless():
            vk.einsum("i,j,k,l,m->; sum(abs(a + b + c + d + e))", x, x, x, x, x[:100])
        def once_it_runs(action):
            while x.device.statistics().dispatches < 5:
                time.sleep(0.01)
            action()
"""


def test_a_long_call_releases_the_gil_and_ends_on_ctrl_c():
    script = """
        signal.signal(signal.SIGINT, signal.default_int_handler)
        interrupt = lambda: os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=once_it_runs, args=[interrupt]).start()
        try:
            endless()
        except KeyboardInterrupt:
            print(x.sum().item())
    """
    assert run_script(ENDLESS + script) == "1000.0"


def test_exit_while_another_thread_is_in_a_call():
    script = """
        threading.Thread(target=endless, daemon=True).start()
        once_it_runs(lambda: print("leaving"))
    """
    assert run_script(ENDLESS + script) == "leaving"


def test_a_daemon_threads_call_does_not_go_on_through_exit():
    # The last of exit()'s handlers prints whether the process still takes ticks of the processor.
    handler = """
        import ctypes
        libc = ctypes.CDLL(None)
        libc.strdup.restype = ctypes.c_void_p
        ticks = b"$(cut -d' ' -f14 /proc/$PPID/stat)"
        command = b"before=%s; sleep 0.5; echo $((%s - before > 3))" % (ticks, ticks)
        libc.__cxa_atexit(libc.system, ctypes.c_void_p(libc.strdup(command)), None)
    """
    script = """
        threading.Thread(target=endless, daemon=True).start()
        once_it_runs(lambda: None)
    """
    assert run_script(handler + ENDLESS + script) == "0"


def test_exit_with_work_queued_and_handles_alive():
    script = """
        import atexit
        atexit.register(lambda: print(cycle[0].tolist()))
        import vkeinsum as vk
        cycle = [vk.ones(2) + 1, vk.plan("i->", (5,)), vk.Device()]
        cycle.append(cycle)
    """
    assert run_script(script) == "[2.0, 2.0]"


def test_a_forked_worker_gets_an_error():
    script = """
        import multiprocessing
        import vkeinsum as vk
        x = vk.ones(2)
        def work(expression):
            try:
                eval(expression)
            except RuntimeError as error:
                return "spawn" in str(error)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map(work, ["x + 1", "vk.einsum('i', [1.0])", "vk.Device()"]), x.tolist())
    """
    assert run_script(script) == "[True, True, True] [1.0, 1.0]"


def test_without_a_driver_the_error_says_what_to_install():
    script = """
        import vkeinsum as vk
        try:
            vk.einsum("i", [1.0])
        except RuntimeError as error:
            print(error)
    """
    hidden = dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"], os.devnull)
    assert "mesa-vulkan-drivers" in run_script(script, env={**os.environ, **hidden})


def test_threads_share_tensors():
    a, b = small(3, 4), small(4, 5)
    shared = vk.asarray(b)

    def work(scale):
        for _ in range(100):
            assert_same(vk.asarray(a * scale) @ shared, a * scale @ b)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_a_view_and_a_plan_outlive_their_owners():
    device = vk.Device()
    view = vk.asarray(np.arange(4.0), device=device)[1:]
    plan = vk.plan("i->", view)
    del device
    gc.collect()
    assert plan(view).item() == 6

"""Start a program with the operating system's limits on what it may do.

This is the second barrier around a task's Prolog. The first is `prolog/vetting.pl`, and this one
holds whatever the Prolog code calls. `swipl.py` runs this file as a script:

    python confinement.py PARENT_PID PROGRAM ARGUMENT...

The script restricts its own process and then becomes the program, which inherits the restrictions
and can't lift them. A separate script is needed because `subprocess` can run no code between
`fork` and `exec` safely while other threads exist. It imports little, so that it starts quickly.

On every POSIX system, resource limits stop the program from writing to a file and, unless it runs
as root, from starting a process. On Linux a seccomp filter also fails each system call that is not
needed to compute or to read a file. Reading ends later: once SWI-Prolog has loaded its libraries,
`swipl.py` lowers its limit on open files to zero, and the filter keeps it from raising that again.
"""

import ctypes
import os
import resource
import struct
import sys

MEMORY = 2 << 30  # bytes of address space for the whole process, on Linux

# The number of each allowed system call on x86-64 and on AArch64, or None where there is none.
_SYSTEM_CALLS = {
    # Use the descriptors that are open.
    "read": (0, 63),
    "write": (1, 64),
    "readv": (19, 65),
    "writev": (20, 66),
    "pread64": (17, 67),
    "lseek": (8, 62),
    "close": (3, 57),
    "dup2": (33, None),
    "dup3": (292, 24),
    "getdents64": (217, 61),
    # Find the program and its libraries.
    "execve": (59, 221),
    "stat": (4, None),
    "fstat": (5, 80),
    "lstat": (6, None),
    "newfstatat": (262, 79),
    "statx": (332, 291),
    "access": (21, None),
    "faccessat": (269, 48),
    "faccessat2": (439, 439),
    "readlink": (89, None),
    "readlinkat": (267, 78),
    "getcwd": (79, 17),
    # Manage the process's own memory, signals and thread.
    "brk": (12, 214),
    "mmap": (9, 222),
    "munmap": (11, 215),
    "mremap": (25, 216),
    "mprotect": (10, 226),
    "madvise": (28, 233),
    "futex": (202, 98),
    "rt_sigaction": (13, 134),
    "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139),
    "sigaltstack": (131, 132),
    "arch_prctl": (158, None),
    "set_tid_address": (218, 96),
    "set_robust_list": (273, 99),
    "rseq": (334, 293),
    "sched_yield": (24, 124),
    "exit": (60, 93),
    "exit_group": (231, 94),
    # Ask about the clock, the machine and the process itself.
    "clock_gettime": (228, 113),
    "gettimeofday": (96, 169),
    "time": (201, None),
    "times": (100, 153),
    "getrusage": (98, 165),
    "getrandom": (318, 278),
    "uname": (63, 160),
    "sysinfo": (99, 179),
    "sched_getaffinity": (204, 123),
    "getpid": (39, 172),
    "getppid": (110, 173),
    "gettid": (186, 178),
    "getuid": (102, 174),
    "geteuid": (107, 175),
    "getgid": (104, 176),
    "getegid": (108, 177),
    # These are allowed only with some arguments: see `_FORBIDDEN_BITS`.
    "open": (2, None),
    "openat": (257, 56),
    "fcntl": (72, 25),
    "prlimit64": (302, 261),
}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# By system call, the position of an argument and the bits that must be zero in it.
_FORBIDDEN_BITS = {
    "open": (1, _WRITING),
    "openat": (2, _WRITING),
    "fcntl": (1, 0xFFFF_FFFC),  # commands from 4 up can lock a file, or signal another process
    "prlimit64": (2, (1 << 64) - 1),  # a null pointer for the new limit, so it can only be read
}
# By machine, its column in `_SYSTEM_CALLS`, and the AUDIT_ARCH by which seccomp knows it.
_MACHINES = {"x86_64": (0, 0xC000_003E), "aarch64": (1, 0xC000_00B7)}

# From the kernel's headers: options of prctl, instructions of classic BPF, verdicts of a filter,
# and the offsets in struct seccomp_data.
_SET_PARENT_DEATH_SIGNAL, _SET_SECCOMP, _SET_NO_NEW_PRIVILEGES = 1, 22, 38
_SIGKILL, _FILTER_MODE = 9, 2
_LOAD, _SKIP_IF_EQUAL, _SKIP_IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW = 0x7FFF_0000
_FAIL = 0x0005_0000 | 38  # with ENOSYS, so that the C library falls back on an older call
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16


def _instruction(code: int, operand: int, if_true: int = 0, if_false: int = 0) -> bytes:
    """Encode one BPF instruction. A test skips `if_true` or `if_false` instructions."""
    return struct.pack("HBBI", code, if_true, if_false, operand)


def _seccomp_filter(column: int, architecture: int) -> list[bytes]:
    """Return the BPF program that allows `_SYSTEM_CALLS` and fails every other call."""
    allow = _instruction(_RETURN, _ALLOW)
    fail = _instruction(_RETURN, _FAIL)
    program = [
        _instruction(_LOAD, _ARCHITECTURE),
        _instruction(_SKIP_IF_EQUAL, architecture, if_true=1),  # 32-bit calls have other numbers
        fail,
        _instruction(_LOAD, _NUMBER),
    ]
    for name, numbers in _SYSTEM_CALLS.items():
        if (number := numbers[column]) is None:
            continue
        verdict = []
        if name in _FORBIDDEN_BITS:
            position, bits = _FORBIDDEN_BITS[name]
            for half in (0, 1):  # BPF loads 32 bits at a time, and both machines are little-endian
                verdict += [
                    _instruction(_LOAD, _ARGUMENTS + 8 * position + 4 * half),
                    _instruction(_SKIP_IF_ANY_BIT, bits >> 32 * half & 0xFFFF_FFFF, if_false=1),
                    fail,
                ]
        verdict.append(allow)
        program += [_instruction(_SKIP_IF_EQUAL, number, if_false=len(verdict)), *verdict]
    return [*program, fail]


def _confine_on_linux(parent: int) -> None:
    """Tie this process's life to its parent's, and install the seccomp filter."""
    libc = ctypes.CDLL(None)

    def prctl(*arguments: int) -> None:
        libc.prctl(*map(ctypes.c_ulong, (*arguments, 0, 0, 0)))

    prctl(_SET_PARENT_DEATH_SIGNAL, _SIGKILL)
    if os.getppid() != parent:  # it has ended already, so no signal will come
        sys.exit(1)
    _lower(resource.RLIMIT_AS, MEMORY)
    prctl(_SET_NO_NEW_PRIVILEGES, 1)  # without this, only root may install a filter
    machine = _MACHINES.get(os.uname().machine)
    if machine and sys.maxsize > 1 << 32:
        program = _seccomp_filter(*machine)
        code = ctypes.create_string_buffer(b"".join(program))
        header = ctypes.create_string_buffer(
            struct.pack("HP", len(program), ctypes.addressof(code))
        )
        # This fails under emulators such as QEMU's. The resource limits are then all that holds.
        prctl(_SET_SECCOMP, _FILTER_MODE, ctypes.addressof(header))


def _lower(limit: int, value: int) -> None:
    """Lower a resource limit for good, unless it is lower already."""
    present, _ = resource.getrlimit(limit)
    if present == resource.RLIM_INFINITY or present >= value:
        resource.setrlimit(limit, (value, value))


def _main(parent: str, *command: str) -> None:
    for limit in (resource.RLIMIT_FSIZE, resource.RLIMIT_CORE, resource.RLIMIT_NPROC):
        _lower(limit, 0)
    if sys.platform == "linux":
        _confine_on_linux(int(parent))
    os.execv(command[0], command)


if __name__ == "__main__":
    _main(*sys.argv[1:])

# Runs before `main` in a static executable, and tells glibc where to look up users, hosts and the like.
#
# Left alone, glibc follows /etc/nsswitch.conf, and loads a shared library for each service named there.
# Only `files` and `dns` are part of libc.a.

.macro database name, services
    .pushsection .rodata
1:  .asciz "\name"
2:  .asciz "\services"
    .popsection
    leaq 1b(%rip), %rdi
    leaq 2b(%rip), %rsi
    call __nss_configure_lookup
.endm

.text
.Lconfigure:
    # Before glibc 2.34 even `files` was a shared library. There, this stops the link.
    leaq _nss_files_getpwnam_r(%rip), %rax
    # Aligns the stack.
    pushq %rax
    database hosts, "files dns"
.irp name, aliases, ethers, group, gshadow, initgroups, netgroup, networks, passwd, protocols, rpc, services, shadow
    database \name, files
.endr
    popq %rax
    ret

# The number puts it before the program's own constructors.
.section .init_array.00101, "aw"
.balign 8
.quad .Lconfigure

.section .note.GNU-stack, "", @progbits

(* The numbers of the variables of `sysconf` and of the properties of `pathconf`. *)

structure Configuration =
struct
  val variables : (string * int32) list =
    [ ("ARG_MAX", 0), ("CHILD_MAX", 1), ("CLK_TCK", 2), ("NGROUPS_MAX", 3), ("OPEN_MAX", 4)
    , ("STREAM_MAX", 5), ("TZNAME_MAX", 6), ("JOB_CONTROL", 7), ("SAVED_IDS", 8)
    , ("REALTIME_SIGNALS", 9), ("PRIORITY_SCHEDULING", 10), ("TIMERS", 11)
    , ("ASYNCHRONOUS_IO", 12), ("PRIORITIZED_IO", 13), ("SYNCHRONIZED_IO", 14), ("FSYNC", 15)
    , ("MAPPED_FILES", 16), ("MEMLOCK", 17), ("MEMLOCK_RANGE", 18), ("MEMORY_PROTECTION", 19)
    , ("MESSAGE_PASSING", 20), ("SEMAPHORES", 21), ("SHARED_MEMORY_OBJECTS", 22)
    , ("AIO_LISTIO_MAX", 23), ("AIO_MAX", 24), ("AIO_PRIO_DELTA_MAX", 25), ("DELAYTIMER_MAX", 26)
    , ("MQ_OPEN_MAX", 27), ("MQ_PRIO_MAX", 28), ("VERSION", 29), ("PAGESIZE", 30)
    , ("PAGE_SIZE", 30), ("RTSIG_MAX", 31), ("SEM_NSEMS_MAX", 32), ("SEM_VALUE_MAX", 33)
    , ("SIGQUEUE_MAX", 34), ("TIMER_MAX", 35), ("BC_BASE_MAX", 36), ("BC_DIM_MAX", 37)
    , ("BC_SCALE_MAX", 38), ("BC_STRING_MAX", 39), ("COLL_WEIGHTS_MAX", 40), ("EXPR_NEST_MAX", 42)
    , ("LINE_MAX", 43), ("RE_DUP_MAX", 44), ("2_VERSION", 46), ("2_C_BIND", 47), ("2_C_DEV", 48)
    , ("2_FORT_DEV", 49), ("2_FORT_RUN", 50), ("2_SW_DEV", 51), ("2_LOCALEDEF", 52)
    , ("IOV_MAX", 60), ("THREADS", 67), ("THREAD_SAFE_FUNCTIONS", 68), ("GETGR_R_SIZE_MAX", 69)
    , ("GETPW_R_SIZE_MAX", 70), ("LOGIN_NAME_MAX", 71), ("TTY_NAME_MAX", 72)
    , ("THREAD_DESTRUCTOR_ITERATIONS", 73), ("THREAD_KEYS_MAX", 74), ("THREAD_STACK_MIN", 75)
    , ("THREAD_THREADS_MAX", 76), ("THREAD_ATTR_STACKADDR", 77), ("THREAD_ATTR_STACKSIZE", 78)
    , ("THREAD_PRIORITY_SCHEDULING", 79), ("THREAD_PRIO_INHERIT", 80), ("THREAD_PRIO_PROTECT", 81)
    , ("THREAD_PROCESS_SHARED", 82), ("NPROCESSORS_CONF", 83), ("NPROCESSORS_ONLN", 84)
    , ("PHYS_PAGES", 85), ("AVPHYS_PAGES", 86), ("ATEXIT_MAX", 87), ("XOPEN_VERSION", 89)
    , ("XOPEN_UNIX", 91), ("XOPEN_CRYPT", 92), ("XOPEN_ENH_I18N", 93), ("XOPEN_SHM", 94)
    , ("2_CHAR_TERM", 95), ("2_UPE", 97), ("XBS5_ILP32_OFF32", 125), ("XBS5_ILP32_OFFBIG", 126)
    , ("XBS5_LP64_OFF64", 127), ("XBS5_LPBIG_OFFBIG", 128), ("XOPEN_LEGACY", 129)
    , ("XOPEN_REALTIME", 130), ("XOPEN_REALTIME_THREADS", 131), ("ADVISORY_INFO", 132)
    , ("BARRIERS", 133), ("CLOCK_SELECTION", 137), ("CPUTIME", 138), ("THREAD_CPUTIME", 139)
    , ("MONOTONIC_CLOCK", 149), ("READER_WRITER_LOCKS", 153), ("SPIN_LOCKS", 154), ("REGEXP", 155)
    , ("SHELL", 157), ("SPAWN", 159), ("SPORADIC_SERVER", 160), ("THREAD_SPORADIC_SERVER", 161)
    , ("TIMEOUTS", 164), ("TYPED_MEMORY_OBJECTS", 165), ("2_PBS", 168), ("2_PBS_ACCOUNTING", 169)
    , ("2_PBS_LOCATE", 170), ("2_PBS_MESSAGE", 171), ("2_PBS_TRACK", 172), ("SYMLOOP_MAX", 173)
    , ("2_PBS_CHECKPOINT", 175), ("V6_ILP32_OFF32", 176), ("V6_ILP32_OFFBIG", 177)
    , ("V6_LP64_OFF64", 178), ("V6_LPBIG_OFFBIG", 179), ("HOST_NAME_MAX", 180), ("TRACE", 181)
    , ("TRACE_EVENT_FILTER", 182), ("TRACE_INHERIT", 183), ("TRACE_LOG", 184), ("IPV6", 235)
    , ("RAW_SOCKETS", 236), ("SS_REPL_MAX", 241), ("TRACE_EVENT_NAME_MAX", 242)
    , ("TRACE_NAME_MAX", 243), ("TRACE_SYS_MAX", 244), ("TRACE_USER_EVENT_MAX", 245)
    , ("XOPEN_STREAMS", 246) ]

  val properties : (string * int32) list =
    [ ("LINK_MAX", 0), ("MAX_CANON", 1), ("MAX_INPUT", 2), ("NAME_MAX", 3), ("PATH_MAX", 4)
    , ("PIPE_BUF", 5), ("CHOWN_RESTRICTED", 6), ("NO_TRUNC", 7), ("VDISABLE", 8), ("SYNC_IO", 9)
    , ("ASYNC_IO", 10), ("PRIO_IO", 11), ("FILESIZEBITS", 13), ("REC_INCR_XFER_SIZE", 14)
    , ("REC_MAX_XFER_SIZE", 15), ("REC_MIN_XFER_SIZE", 16), ("REC_XFER_ALIGN", 17)
    , ("ALLOC_SIZE_MIN", 18), ("SYMLINK_MAX", 19), ("2_SYMLINKS", 20) ]

  fun number table name =
    case List.find (fn (known, _) => known = (name : string)) table of
      SOME (_, number) => number
    | NONE => Libc.invalid ()

  fun variable name = number variables name
  fun property name = number properties name
end

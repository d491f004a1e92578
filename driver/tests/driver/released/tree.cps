cps 1
static @data = "Fail"
static @data.2 = "Io"
static @data.3 = "SysErr"
static @data.4 = "\n"
static @data.5 = "unhandled exception: "
static @data.6 = "  compile with --exn-history to see where it was raised\n"
static @data.7 = "Size"
static @Size = {0: @data.7}
static @Size.2 = {0: @Size, 8: #1}
static @data.8 = "tree.sml\x00"
static @data.9 = "\" failed with "
static @data.10 = " \""
static @data.11 = "Io: "
static @data.12 = "Fail: "
static @data.13 = "Div"
static @Div = {0: @data.13}
static @Div.2 = {0: @Div, 8: #1}
static @data.14 = "Overflow"
static @Overflow = {0: @data.14}
static @Overflow.2 = {0: @Overflow, 8: #1}
static @data.15 = "Duplicate"
static @data.16 = "six"
static @data.17 = "  ...\n"
static @data.18 = ":"
static @data.19 = " times)"
static @data.20 = " ("
static @data.21 = ""
static @data.22 = "  called from "
static @data.23 = "  raised at "

chunk top_level()
    trace: word bounded = allocate mutable {0: 0}
    Fail: word bounded = allocate mutable {0: @data}
    Io: word bounded = allocate mutable {0: @data.2}
    SysErr: word bounded = allocate mutable {0: @data.3}
    exiting: word bounded = allocate mutable {0: 0i8}
    lambda: word = closure lambda
    flushStreams: word = allocate mutable {0: lambda}
    copy: word = closure copy
    concat: word = closure concat
    find: word = closure find
    message: word = closure message
    decimal: word = closure decimal
    t: word = closure top_level.2
    call top_level.2() with t to k1 handler k2
  k1:
    return ()
  k2(t.2: word):
    jump k3(t.2)
  k3(exception: word):
    t.3: i64 = load [trace]
    t.4: word = allocate {0: #1, 8: t.3}
    switch bits t.3 {0: k4, _: k5}
  k4:
    jump k14(@data.6)
  k5:
    jump k6
  k6:
    jump k7(t.4, #1, 0)
  k7(argument: word, argument.2: word, argument.3: i64):
    if argument is immediate then k8 else k24
  k8:
    jump k9
  k9:
    jump k10(argument.2, argument.3)
  k10(t.5: word, t.6: i64):
    lines: word = closure lines
    call lines(t.5, 0) with lines to k11
  k11(t.7: word):
    jump k12(t.7)
  k12(t.8: word):
    call concat(t.8) with concat to k13
  k13(t.9: word):
    jump k14(t.9)
  k14(t.10: word):
    jump k15
  k15:
    call message(exception) with message to k16 handler k17
  k16(t.11: word):
    jump k19(t.11)
  k17(t.12: word):
    jump k18(t.12)
  k18(t.13: word):
    store [trace], 0
    t.14: word = select [exception]
    result: word = select [t.14]
    jump k19(result)
  k19(message.2: word):
    t.15: word = allocate {0: t.10, 8: #1}
    t.16: word = allocate {0: @data.4, 8: t.15}
    t.17: word = allocate {0: message.2, 8: t.16}
    t.18: word = allocate {0: @data.5, 8: t.17}
    call concat(t.18) with concat to k20
  k20(t.19: word):
    jump k21(t.19)
  k21(line: word):
    t.20: i64 length = select [line]
    t.21: i64 = sys.write_string(2, line, 0, t.20)
    store [exiting], 1i8
    t.22: word = load [flushStreams]
    call ?() with t.22 to k22
  k22:
    jump k23
  k23:
    sys.exit(1)
    unreachable
  k24:
    jump k25
  k25:
    site: i64 = select [argument + 8]
    rest: word = select [argument]
    if argument.2 is immediate then k26 else k28
  k26:
    jump k27
  k27:
    t.23: word = allocate {0: #1, 8: site, 16: 1}
    jump k7(rest, t.23, 1)
  k28:
    jump k29
  k29:
    t.24: i64 = select [argument.2 + 8]
    t.25: i64 = select [argument.2 + 16]
    earlier: word = select [argument.2]
    if site == t.24 then k30 else k31
  k30:
    t.26: i64 = add(t.25, 1)
    t.27: word = allocate {0: earlier, 8: t.24, 16: t.26}
    jump k7(rest, t.27, argument.3)
  k31:
    t.28: word = allocate {0: argument.2, 8: site, 16: 1}
    t.29: i64 = add(argument.3, 1)
    jump k7(rest, t.28, t.29)

function lambda()
    return ()

function copy(argument: word, argument.2: i64, argument.3: word, argument.4: i64, argument.5: i64) noinline
    if argument.5 < 4 then k1 else k7
  k1:
    if argument.5 == 0 then k2 else k3
  k2:
    return ()
  k3:
    t: i8 = select [argument.3 + argument.4 * 1 + 8]
    store [argument + argument.2 * 1 + 8], t
    if 64 <=u 1 then k4 else k5
  k4 cold:
    jump k6(0)
  k5:
    t.2: i64 = shr(argument.5, 1)
    jump k6(t.2)
  k6(t.3: i64):
    t.4: i64 = add(argument.2, t.3)
    t.5: i64 = add(argument.4, t.3)
    t.6: i8 = select [argument.3 + t.5 * 1 + 8]
    store [argument + t.4 * 1 + 8], t.6
    t.7: i64 = sub(argument.5, 1)
    t.8: i64 = add(argument.2, t.7)
    t.9: i64 = add(argument.4, t.7)
    t.10: i8 = select [argument.3 + t.9 * 1 + 8]
    store [argument + t.8 * 1 + 8], t.10
    return ()
  k7:
    if argument.5 < 8 then k8 else k9
  k8:
    t.11: i32 = select [argument.3 + argument.4 * 1 + 8]
    store [argument + argument.2 * 1 + 8], t.11
    t.12: i64 = sub(argument.5, 4)
    t.13: i64 = add(argument.2, t.12)
    t.14: i64 = add(argument.4, t.12)
    t.15: i32 = select [argument.3 + t.14 * 1 + 8]
    store [argument + t.13 * 1 + 8], t.15
    return ()
  k9:
    if argument.5 <= 16 then k10 else k11
  k10:
    t.16: i64 = select [argument.3 + argument.4 * 1 + 8]
    store [argument + argument.2 * 1 + 8], t.16
    t.17: i64 = sub(argument.5, 8)
    t.18: i64 = add(argument.2, t.17)
    t.19: i64 = add(argument.4, t.17)
    t.20: i64 = select [argument.3 + t.19 * 1 + 8]
    store [argument + t.18 * 1 + 8], t.20
    return ()
  k11:
    if argument.5 <= 32 then k12 else k13
  k12:
    t.21: i64 = select [argument.3 + argument.4 * 1 + 8]
    store [argument + argument.2 * 1 + 8], t.21
    t.22: i64 = add(argument.2, 8)
    t.23: i64 = add(argument.4, 8)
    t.24: i64 = select [argument.3 + t.23 * 1 + 8]
    store [argument + t.22 * 1 + 8], t.24
    t.25: i64 = sub(argument.5, 16)
    t.26: i64 = add(argument.2, t.25)
    t.27: i64 = add(argument.4, t.25)
    t.28: i64 = select [argument.3 + t.27 * 1 + 8]
    store [argument + t.26 * 1 + 8], t.28
    t.29: i64 = sub(argument.5, 8)
    t.30: i64 = add(argument.2, t.29)
    t.31: i64 = add(argument.4, t.29)
    t.32: i64 = select [argument.3 + t.31 * 1 + 8]
    store [argument + t.30 * 1 + 8], t.32
    return ()
  k13:
    array.copy(argument, argument.2, argument.3, argument.4, argument.5)
    return ()

function concat(argument: word) -> word
    free copy: word = copy of top_level
    if argument is immediate then k1 else k17
  k1:
    jump k2
  k2:
    jump k3(argument, 0)
  k3(argument.2: word, argument.3: i64):
    if argument.2 is immediate then k4 else k15
  k4:
    jump k5
  k5:
    jump k6(argument.3)
  k6(t: i64):
    if t <=u 2147483647 then k7 else k35
  k7:
    result: word = sequence i8[t]
    jump k8(argument, 0)
  k8(argument.4: word, argument.5: i64):
    if argument.4 is immediate then k9 else k11
  k9:
    jump k10
  k10:
    return (result)
  k11:
    jump k12
  k12:
    vector: word = select [argument.4]
    rest: word = select [argument.4 + 8]
    t.2: i64 length = select [vector]
    call copy(result, argument.5, vector, 0, t.2) with copy to k13
  k13:
    jump k14
  k14:
    t.3: i64 length = select [vector]
    result.2: i64 = add(argument.5, t.3)
    jump k8(rest, result.2)
  k15:
    jump k16
  k16:
    vector.2: word = select [argument.2]
    rest.2: word = select [argument.2 + 8]
    t.4: i64 length = select [vector.2]
    t.5: i64 = add(argument.3, t.4)
    jump k3(rest.2, t.5)
  k17:
    jump k18
  k18:
    vector.3: word = select [argument]
    t.6: word = select [argument + 8]
    if t.6 is immediate then k19 else k21
  k19:
    jump k20
  k20:
    return (vector.3)
  k21:
    jump k22
  k22:
    jump k23(argument, 0)
  k23(argument.6: word, argument.7: i64):
    if argument.6 is immediate then k24 else k36
  k24:
    jump k25
  k25:
    jump k26(argument.7)
  k26(t.7: i64):
    if t.7 <=u 2147483647 then k27 else k35
  k27:
    result.3: word = sequence i8[t.7]
    jump k28(argument, 0)
  k28(argument.8: word, argument.9: i64):
    if argument.8 is immediate then k29 else k31
  k29:
    jump k30
  k30:
    return (result.3)
  k31:
    jump k32
  k32:
    vector.4: word = select [argument.8]
    rest.3: word = select [argument.8 + 8]
    t.8: i64 length = select [vector.4]
    call copy(result.3, argument.9, vector.4, 0, t.8) with copy to k33
  k33:
    jump k34
  k34:
    t.9: i64 length = select [vector.4]
    result.4: i64 = add(argument.9, t.9)
    jump k28(rest.3, result.4)
  k35 cold:
    raise @Size.2
  k36:
    jump k37
  k37:
    vector.5: word = select [argument.6]
    rest.4: word = select [argument.6 + 8]
    t.10: i64 length = select [vector.5]
    t.11: i64 = add(argument.7, t.10)
    jump k23(rest.4, t.11)

function find(argument: i64) -> i64
    jump k1(argument)
  k1(argument.2: i64):
    if 9 <= argument.2 then k2 else k3
  k2:
    return (argument.2)
  k3:
    t: i8 = select [@data.8 + argument.2 * 1 + 8]
    if t == 0i8 then k4 else k5
  k4:
    return (argument.2)
  k5:
    t.2: i64 = add(argument.2, 1)
    jump k1(t.2)

function message(exn: word) -> word
    free Fail: word bounded = Fail of top_level
    free Io: word bounded = Io of top_level
    free SysErr: word bounded = SysErr of top_level
    free message: word = message of top_level
    free concat: word = concat of top_level
    t: word = select [exn]
    if t == Fail then k1 else k2
  k1:
    text: word = select [exn + 8]
    t.2: word = allocate {0: text, 8: #1}
    t.3: word = allocate {0: @data.12, 8: t.2}
    tail concat(t.3) with concat
  k2:
    if t == Io then k3 else k6
  k3:
    t.4: word product = select [exn + 8]
    name: word = select [t.4 + 16]
    function: word = select [t.4 + 8]
    cause: word = select [t.4]
    call message(cause) with message to k4
  k4(t.5: word):
    jump k5(t.5)
  k5(t.6: word):
    t.7: word = allocate {0: t.6, 8: #1}
    t.8: word = allocate {0: @data.9, 8: t.7}
    t.9: word = allocate {0: name, 8: t.8}
    t.10: word = allocate {0: @data.10, 8: t.9}
    t.11: word = allocate {0: function, 8: t.10}
    t.12: word = allocate {0: @data.11, 8: t.11}
    tail concat(t.12) with concat
  k6:
    if t == SysErr then k7 else k8
  k7:
    t.13: word product = select [exn + 8]
    unreachable
  k8:
    jump k9
  k9:
    t.14: word = select [exn]
    result: word = select [t.14]
    return (result)

function decimal(n: i64) -> word
    free decimal: word = decimal of top_level
    free copy: word = copy of top_level
    if 10 == 0 then k11 else k1
  k1:
    if 10 == -1 then k2 else k3
  k2 cold:
    jump k4(0)
  k3:
    t: i64 = mod(n, 10)
    jump k4(t)
  k4(t.2: i64):
    t.3: i64 = add(48, t.2)
    t.4: i8 = zext(t.3)
    if 1 <=u 2147483647 then k5 else k29
  k5:
    t.5: word = sequence i8[1]
    if 1 == 0 then k6 else k7
  k6:
    jump k8
  k7:
    store [t.5 + 0 * 1 + 8], t.4
    sequence.fill(t.5)
    jump k8
  k8:
    if n < 10 then k9 else k10
  k9:
    return (t.5)
  k10:
    if 10 == 0 then k11 else k12
  k11 cold:
    raise @Div.2
  k12:
    if 10 == -1 then k13 else k16
  k13 cold:
    checked 0 - n to k14 overflow k15
  k14(t.6: i64):
    jump k17(t.6)
  k15 cold:
    raise @Overflow.2
  k16:
    t.7: i64 = div(n, 10)
    jump k17(t.7)
  k17(t.8: i64):
    call decimal(t.8) with decimal to k18
  k18(t.9: word):
    jump k19(t.9)
  k19(t.10: word):
    t.11: i64 length = select [t.10]
    if t.11 == 0 then k20 else k21
  k20:
    return (t.5)
  k21:
    t.12: i64 length = select [t.5]
    if t.12 == 0 then k22 else k23
  k22:
    return (t.10)
  k23:
    t.13: i64 length = select [t.10]
    t.14: i64 length = select [t.5]
    t.15: i64 = add(t.13, t.14)
    if t.15 <=u 2147483647 then k24 else k29
  k24:
    result: word = sequence i8[t.15]
    t.16: i64 length = select [t.10]
    call copy(result, 0, t.10, 0, t.16) with copy to k25
  k25:
    jump k26
  k26:
    t.17: i64 length = select [t.10]
    t.18: i64 length = select [t.5]
    call copy(result, t.17, t.5, 0, t.18) with copy to k27
  k27:
    jump k28
  k28:
    return (result)
  k29 cold:
    raise @Size.2

chunk top_level.2()
    free exiting: word bounded = exiting of top_level
    free flushStreams: word = flushStreams of top_level
    free Fail: word bounded = Fail of top_level
    free trace: word bounded = trace of top_level
    Duplicate: word bounded = allocate mutable {0: @data.15}
    t: word = allocate {0: #1, 8: 2}
    t.2: word = allocate {0: t, 8: 1}
    t.3: word = allocate {0: t.2, 8: 3}
    insert: word = closure insert
    jump k1(t.3, #1)
  k1(argument: word, argument.2: word):
    if argument is immediate then k2 else k23
  k2:
    jump k3
  k3:
    jump k4(argument.2)
  k4(tree: word):
    fold: word = closure fold
    call fold(0, tree) with fold to k5
  k5(t.4: i64):
    jump k6(t.4)
  k6(sum: i64):
    jump k7
  k7:
    call insert(2, tree) with insert to k8 handler k10
  k8(t.5: word):
    jump k9(t.5)
  k9(t.6: word):
    jump k13(0)
  k10(t.7: word):
    jump k11(t.7)
  k11(t.8: word):
    t.9: word = select [t.8]
    if t.9 == Duplicate then k12 else k21
  k12:
    t.10: word = select [t.8 + 8]
    n: i64 = select [t.10]
    store [trace], 0
    jump k13(n)
  k13(again: i64):
    if sum == 6 then k14 else k17
  k14:
    if again == 2 then k15 else k16
  k15:
    t.11: word = allocate {0: Fail, 8: @data.16}
    store [trace], 786476
    raise t.11
  k16:
    jump k18
  k17:
    jump k18
  k18:
    store [exiting], 1i8
    t.12: word = load [flushStreams]
    call ?() with t.12 to k19
  k19:
    jump k20
  k20:
    sys.exit(0)
    unreachable
  k21:
    jump k22
  k22:
    raise t.8
  k23:
    jump k24
  k24:
    x: i64 = select [argument + 8]
    rest: word = select [argument]
    call insert(x, argument.2) with insert to k25
  k25(t.13: word):
    jump k26(t.13)
  k26(t.14: word):
    jump k1(rest, t.14)

function lines(argument: word, argument.2: i64) -> word
    free t: i64 = t.6 of top_level
    free lines: word = lines of top_level
    free find: word = find of top_level
    free decimal: word = decimal of top_level
    free concat: word = concat of top_level
    free copy: word = copy of top_level
    jump k1(argument, argument.2)
  k1(argument.3: word, argument.4: i64):
    if argument.3 is immediate then k2 else k4
  k2:
    jump k3
  k3:
    return (#1)
  k4:
    jump k5
  k5:
    t.2: i64 = select [argument.3 + 8]
    t.3: i64 = select [argument.3 + 16]
    outer: word = select [argument.3]
    if argument.4 < 20 then k6 else k50
  k6:
    if argument.4 == 0 then k7 else k8
  k7:
    jump k9(@data.23)
  k8:
    jump k9(@data.22)
  k9(t.4: word):
    if 1099511627776 == 0 then k80 else k10
  k10:
    if 1099511627776 == -1 then k11 else k13
  k11 cold:
    checked 0 - t.2 to k12 overflow k71
  k12(t.5: i64):
    jump k14(t.5)
  k13:
    t.6: i64 = div(t.2, 1099511627776)
    jump k14(t.6)
  k14(start: i64):
    call find(start) with find to k15
  k15(t.7: i64):
    jump k16(t.7)
  k16(t.8: i64):
    t.9: i64 = sub(t.8, start)
    if t.9 == 9 then k17 else k18
  k17:
    jump k22(@data.8)
  k18:
    if t.9 <=u 2147483647 then k19 else k97
  k19:
    result: word = sequence i8[t.9]
    call copy(result, 0, @data.8, start, t.9) with copy to k20
  k20:
    jump k21
  k21:
    jump k22(result)
  k22(path: word):
    if 65536 == 0 then k80 else k23
  k23:
    if 65536 == -1 then k24 else k26
  k24 cold:
    checked 0 - t.2 to k25 overflow k71
  k25(t.10: i64):
    jump k27(t.10)
  k26:
    t.11: i64 = div(t.2, 65536)
    jump k27(t.11)
  k27(t.12: i64):
    if 16777216 == 0 then k80 else k28
  k28:
    if 16777216 == -1 then k29 else k30
  k29 cold:
    jump k31(0)
  k30:
    t.13: i64 = mod(t.12, 16777216)
    jump k31(t.13)
  k31(t.14: i64):
    call decimal(t.14) with decimal to k32
  k32(t.15: word):
    jump k33(t.15)
  k33(t.16: word):
    if 65536 == 0 then k80 else k34
  k34:
    if 65536 == -1 then k35 else k36
  k35 cold:
    jump k37(0)
  k36:
    t.17: i64 = mod(t.2, 65536)
    jump k37(t.17)
  k37(t.18: i64):
    call decimal(t.18) with decimal to k38
  k38(t.19: word):
    jump k39(t.19)
  k39(t.20: word):
    t.21: word = allocate {0: t.20, 8: #1}
    t.22: word = allocate {0: @data.18, 8: t.21}
    t.23: word = allocate {0: t.16, 8: t.22}
    t.24: word = allocate {0: @data.18, 8: t.23}
    t.25: word = allocate {0: path, 8: t.24}
    call concat(t.25) with concat to k40
  k40(t.26: word):
    jump k41(t.26)
  k41(t.27: word):
    if t.3 == 1 then k42 else k43
  k42:
    jump k47(@data.21)
  k43:
    call decimal(t.3) with decimal to k44
  k44(t.28: word):
    jump k45(t.28)
  k45(t.29: word):
    t.30: word = allocate {0: @data.19, 8: #1}
    t.31: word = allocate {0: t.29, 8: t.30}
    t.32: word = allocate {0: @data.20, 8: t.31}
    call concat(t.32) with concat to k46
  k46(t.33: word):
    jump k47(t.33)
  k47(t.34: word):
    t.35: i64 = add(argument.4, 1)
    call lines(outer, t.35) with lines to k48
  k48(t.36: word):
    jump k49(t.36)
  k49(t.37: word):
    t.38: word = allocate {0: @data.4, 8: t.37}
    t.39: word = allocate {0: t.34, 8: t.38}
    t.40: word = allocate {0: t.27, 8: t.39}
    result.2: word = allocate {0: t.4, 8: t.40}
    return (result.2)
  k50:
    t.41: i64 = sub(t, 20)
    if t.41 <= argument.4 then k51 else k98
  k51:
    if argument.4 == 0 then k52 else k53
  k52:
    jump k54(@data.23)
  k53:
    jump k54(@data.22)
  k54(t.42: word):
    if 1099511627776 == 0 then k80 else k55
  k55:
    if 1099511627776 == -1 then k56 else k58
  k56 cold:
    checked 0 - t.2 to k57 overflow k71
  k57(t.43: i64):
    jump k59(t.43)
  k58:
    t.44: i64 = div(t.2, 1099511627776)
    jump k59(t.44)
  k59(start.2: i64):
    call find(start.2) with find to k60
  k60(t.45: i64):
    jump k61(t.45)
  k61(t.46: i64):
    t.47: i64 = sub(t.46, start.2)
    if t.47 == 9 then k62 else k63
  k62:
    jump k67(@data.8)
  k63:
    if t.47 <=u 2147483647 then k64 else k97
  k64:
    result.3: word = sequence i8[t.47]
    call copy(result.3, 0, @data.8, start.2, t.47) with copy to k65
  k65:
    jump k66
  k66:
    jump k67(result.3)
  k67(path.2: word):
    if 65536 == 0 then k80 else k68
  k68:
    if 65536 == -1 then k69 else k72
  k69 cold:
    checked 0 - t.2 to k70 overflow k71
  k70(t.48: i64):
    jump k73(t.48)
  k71 cold:
    raise @Overflow.2
  k72:
    t.49: i64 = div(t.2, 65536)
    jump k73(t.49)
  k73(t.50: i64):
    if 16777216 == 0 then k80 else k74
  k74:
    if 16777216 == -1 then k75 else k76
  k75 cold:
    jump k77(0)
  k76:
    t.51: i64 = mod(t.50, 16777216)
    jump k77(t.51)
  k77(t.52: i64):
    call decimal(t.52) with decimal to k78
  k78(t.53: word):
    jump k79(t.53)
  k79(t.54: word):
    if 65536 == 0 then k80 else k81
  k80 cold:
    raise @Div.2
  k81:
    if 65536 == -1 then k82 else k83
  k82 cold:
    jump k84(0)
  k83:
    t.55: i64 = mod(t.2, 65536)
    jump k84(t.55)
  k84(t.56: i64):
    call decimal(t.56) with decimal to k85
  k85(t.57: word):
    jump k86(t.57)
  k86(t.58: word):
    t.59: word = allocate {0: t.58, 8: #1}
    t.60: word = allocate {0: @data.18, 8: t.59}
    t.61: word = allocate {0: t.54, 8: t.60}
    t.62: word = allocate {0: @data.18, 8: t.61}
    t.63: word = allocate {0: path.2, 8: t.62}
    call concat(t.63) with concat to k87
  k87(t.64: word):
    jump k88(t.64)
  k88(t.65: word):
    if t.3 == 1 then k89 else k90
  k89:
    jump k94(@data.21)
  k90:
    call decimal(t.3) with decimal to k91
  k91(t.66: word):
    jump k92(t.66)
  k92(t.67: word):
    t.68: word = allocate {0: @data.19, 8: #1}
    t.69: word = allocate {0: t.67, 8: t.68}
    t.70: word = allocate {0: @data.20, 8: t.69}
    call concat(t.70) with concat to k93
  k93(t.71: word):
    jump k94(t.71)
  k94(t.72: word):
    t.73: i64 = add(argument.4, 1)
    call lines(outer, t.73) with lines to k95
  k95(t.74: word):
    jump k96(t.74)
  k96(t.75: word):
    t.76: word = allocate {0: @data.4, 8: t.75}
    t.77: word = allocate {0: t.72, 8: t.76}
    t.78: word = allocate {0: t.65, 8: t.77}
    result.4: word = allocate {0: t.42, 8: t.78}
    return (result.4)
  k97 cold:
    raise @Size.2
  k98:
    if argument.4 == 20 then k99 else k102
  k99:
    t.79: i64 = add(argument.4, 1)
    call lines(outer, t.79) with lines to k100
  k100(t.80: word):
    jump k101(t.80)
  k101(t.81: word):
    result.5: word = allocate {0: @data.17, 8: t.81}
    return (result.5)
  k102:
    t.82: i64 = add(argument.4, 1)
    jump k1(outer, t.82)

function insert(argument: i64, argument.2: word) -> word
    free Duplicate: word bounded = Duplicate of top_level.2
    free trace: word bounded = trace of top_level
    free insert: word = insert of top_level.2
    if argument.2 is immediate then k1 else k3
  k1:
    jump k2
  k2:
    result: word = allocate {0: #1, 8: #1, 16: argument}
    return (result)
  k3:
    jump k4
  k4:
    l: word = select [argument.2]
    y: i64 = select [argument.2 + 16]
    r: word = select [argument.2 + 8]
    if argument < y then k5 else k8
  k5:
    call insert(argument, l) with insert to k6
  k6(t: word):
    jump k7(t)
  k7(t.2: word):
    result.2: word = allocate {0: t.2, 8: r, 16: y}
    return (result.2)
  k8:
    if y < argument then k9 else k12
  k9:
    call insert(argument, r) with insert to k10
  k10(t.3: word):
    jump k11(t.3)
  k11(t.4: word):
    result.3: word = allocate {0: l, 8: t.4, 16: y}
    return (result.3)
  k12:
    t.5: word = allocate {0: argument}
    t.6: word = allocate {0: Duplicate, 8: t.5}
    store [trace], 393274
    raise t.6

function fold(z: i64, argument: word) -> i64
    free fold: word = fold of top_level.2
    jump k1(z, argument)
  k1(z.2: i64, argument.2: word):
    if argument.2 is immediate then k2 else k4
  k2:
    jump k3
  k3:
    return (z.2)
  k4:
    jump k5
  k5:
    l: word = select [argument.2]
    x: i64 = select [argument.2 + 16]
    r: word = select [argument.2 + 8]
    call fold(z.2, l) with fold to k6
  k6(t: i64):
    jump k7(t)
  k7(t.2: i64):
    checked x + t.2 to k8 overflow k9
  k8(result: i64):
    jump k1(result, r)
  k9 cold:
    raise @Overflow.2

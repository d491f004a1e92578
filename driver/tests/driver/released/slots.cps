cps 1
static @data = "Fail"
static @data.2 = "Io"
static @data.3 = "\n"
static @data.4 = "unhandled exception: "
static @data.5 = "  compile with --exn-history to see where it was raised\n"
static @data.6 = "Size"
static @Size = {0: @data.6}
static @Size.2 = {0: @Size, 8: #1}
static @data.7 = "slots.sml\x00"
static @data.8 = "\" failed with "
static @data.9 = " \""
static @data.10 = "Io: "
static @data.11 = "Fail: "
static @data.12 = "Overflow"
static @Overflow = {0: @data.12}
static @Overflow.2 = {0: @Overflow, 8: #1}
static @data.13 = "Sum"
static @data.14 = "  ...\n"
static @data.15 = ":"
static @data.16 = " times)"
static @data.17 = " ("
static @data.18 = ""
static @data.19 = "  called from "
static @data.20 = "  raised at "
static @trace = mutable {0: 0}
static @Fail = mutable {0: @data}
static @Io = mutable {0: @data.2}
static @exiting = mutable {0: 0i8}
static @lambda = {0: &lambda}
static @flushStreams = mutable {0: @lambda}
static @Sum = mutable {0: @data.13}
static @data.21 = {0: 19}
static @t = {0: @Sum, 8: @data.21}
static @t.2 = {0: @data.16, 8: #1}
static @t.3 = {0: @data.16, 8: #1}
static @t.4 = slot i64

chunk top_level()
    call top_level.2() to k1 handler k2
  k1:
    return ()
  k2(t: word) cold:
    t.2: i64 = load [@trace]
    t.3: word bounded = allocate {0: t.2}
    switch bits t.2 {0: k3, _: k4}
  k3 cold:
    jump k14(@data.5)
  k4 cold:
    jump k5(t.3, #1, 0)
  k5(argument: word bounded, argument.2: word, argument.3: i64) cold:
    if argument is immediate then k11 else k6
  k6 cold:
    site: i64 = select [argument]
    if argument.2 is immediate then k7 else k8
  k7 cold:
    t.4: word = allocate {0: #1, 8: site, 16: 1}
    jump k5(#1, t.4, 1)
  k8 cold:
    t.5: i64 = select [argument.2 + 8]
    t.6: i64 = select [argument.2 + 16]
    earlier: word = select [argument.2]
    if site == t.5 then k9 else k10
  k9 cold:
    t.7: i64 = add(t.6, 1)
    t.8: word = allocate {0: earlier, 8: t.5, 16: t.7}
    jump k5(#1, t.8, argument.3)
  k10 cold:
    t.9: word = allocate {0: argument.2, 8: site, 16: 1}
    t.10: i64 = add(argument.3, 1)
    jump k5(#1, t.9, t.10)
  k11 cold:
    store [@t.4], argument.3
    call lines(argument.2, 0) to k12
  k12(t.11: word) cold:
    call concat(t.11) to k13
  k13(t.12: word) cold:
    jump k14(t.12)
  k14(t.13: word) cold:
    call message(t) to k15 handler k16
  k15(t.14: word) cold:
    jump k17(t.14)
  k16(t.15: word) cold:
    store [@trace], 0
    t.16: word = select [t]
    result: word = select [t.16]
    jump k17(result)
  k17(message: word) cold:
    t.17: word = allocate {0: t.13, 8: #1}
    t.18: word = allocate {0: @data.3, 8: t.17}
    t.19: word = allocate {0: message, 8: t.18}
    t.20: word = allocate {0: @data.4, 8: t.19}
    call concat(t.20) to k18
  k18(t.21: word) cold:
    t.22: i64 length = select [t.21]
    t.23: i64 = sys.write_string(2, t.21, 0, t.22)
    store [@exiting], 1i8
    t.24: word = load [@flushStreams]
    call ?() with t.24 to k19
  k19 cold:
    sys.exit(1)
    unreachable

function lambda()
    return ()

function copy(argument: word, argument.2: i64, argument.3: word, argument.4: i64, argument.5: i64) noinline
    if argument.5 < 4 then k1 else k4
  k1:
    if argument.5 == 0 then k2 else k3
  k2:
    return ()
  k3:
    t: i8 = select [argument.3 + argument.4 * 1 + 8]
    store [argument + argument.2 * 1 + 8], t
    t.2: i64 = shr(argument.5, 1)
    t.3: i64 = add(argument.2, t.2)
    t.4: i64 = add(argument.4, t.2)
    t.5: i8 = select [argument.3 + t.4 * 1 + 8]
    store [argument + t.3 * 1 + 8], t.5
    t.6: i64 = sub(argument.5, 1)
    t.7: i64 = add(argument.2, t.6)
    t.8: i64 = add(argument.4, t.6)
    t.9: i8 = select [argument.3 + t.8 * 1 + 8]
    store [argument + t.7 * 1 + 8], t.9
    return ()
  k4:
    if argument.5 < 8 then k5 else k6
  k5:
    t.10: i32 = select [argument.3 + argument.4 * 1 + 8]
    store [argument + argument.2 * 1 + 8], t.10
    t.11: i64 = sub(argument.5, 4)
    t.12: i64 = add(argument.2, t.11)
    t.13: i64 = add(argument.4, t.11)
    t.14: i32 = select [argument.3 + t.13 * 1 + 8]
    store [argument + t.12 * 1 + 8], t.14
    return ()
  k6:
    if argument.5 <= 16 then k7 else k8
  k7:
    t.15: i64 = select [argument.3 + argument.4 * 1 + 8]
    store [argument + argument.2 * 1 + 8], t.15
    t.16: i64 = sub(argument.5, 8)
    t.17: i64 = add(argument.2, t.16)
    t.18: i64 = add(argument.4, t.16)
    t.19: i64 = select [argument.3 + t.18 * 1 + 8]
    store [argument + t.17 * 1 + 8], t.19
    return ()
  k8:
    if argument.5 <= 32 then k9 else k10
  k9:
    t.20: i64 = select [argument.3 + argument.4 * 1 + 8]
    store [argument + argument.2 * 1 + 8], t.20
    t.21: i64 = add(argument.2, 8)
    t.22: i64 = add(argument.4, 8)
    t.23: i64 = select [argument.3 + t.22 * 1 + 8]
    store [argument + t.21 * 1 + 8], t.23
    t.24: i64 = sub(argument.5, 16)
    t.25: i64 = add(argument.2, t.24)
    t.26: i64 = add(argument.4, t.24)
    t.27: i64 = select [argument.3 + t.26 * 1 + 8]
    store [argument + t.25 * 1 + 8], t.27
    t.28: i64 = sub(argument.5, 8)
    t.29: i64 = add(argument.2, t.28)
    t.30: i64 = add(argument.4, t.28)
    t.31: i64 = select [argument.3 + t.30 * 1 + 8]
    store [argument + t.29 * 1 + 8], t.31
    return ()
  k10:
    array.copy(argument, argument.2, argument.3, argument.4, argument.5)
    return ()

function concat(argument: word) -> word
    if argument is immediate then k1 else k10
  k1:
    jump k2(argument, 0)
  k2(argument.2: word, argument.3: i64):
    if argument.2 is immediate then k4 else k3
  k3:
    vector: word = select [argument.2]
    rest: word = select [argument.2 + 8]
    t: i64 length = select [vector]
    t.2: i64 = add(argument.3, t)
    jump k2(rest, t.2)
  k4:
    if argument.3 <=u 2147483647 then k5 else k21
  k5:
    result: word = sequence i8[argument.3]
    jump k6(argument, 0)
  k6(argument.4: word, argument.5: i64):
    if argument.4 is immediate then k9 else k7
  k7:
    vector.2: word = select [argument.4]
    rest.2: word = select [argument.4 + 8]
    t.3: i64 length = select [vector.2]
    call copy(result, argument.5, vector.2, 0, t.3) to k8
  k8:
    t.4: i64 length = select [vector.2]
    result.2: i64 = add(argument.5, t.4)
    jump k6(rest.2, result.2)
  k9:
    return (result)
  k10:
    vector.3: word = select [argument]
    t.5: word = select [argument + 8]
    if t.5 is immediate then k11 else k12
  k11:
    return (vector.3)
  k12:
    jump k13(argument, 0)
  k13(argument.6: word, argument.7: i64):
    if argument.6 is immediate then k15 else k14
  k14:
    vector.4: word = select [argument.6]
    rest.3: word = select [argument.6 + 8]
    t.6: i64 length = select [vector.4]
    t.7: i64 = add(argument.7, t.6)
    jump k13(rest.3, t.7)
  k15:
    if argument.7 <=u 2147483647 then k16 else k21
  k16:
    result.3: word = sequence i8[argument.7]
    jump k17(argument, 0)
  k17(argument.8: word, argument.9: i64):
    if argument.8 is immediate then k20 else k18
  k18:
    vector.5: word = select [argument.8]
    rest.4: word = select [argument.8 + 8]
    t.8: i64 length = select [vector.5]
    call copy(result.3, argument.9, vector.5, 0, t.8) to k19
  k19:
    t.9: i64 length = select [vector.5]
    result.4: i64 = add(argument.9, t.9)
    jump k17(rest.4, result.4)
  k20:
    return (result.3)
  k21 cold:
    raise @Size.2

function find(argument: i64) -> i64
    jump k1(argument)
  k1(argument.2: i64):
    if 10 <= argument.2 then k5 else k2
  k2:
    t: i8 = select [@data.7 + argument.2 * 1 + 8]
    if t == 0i8 then k4 else k3
  k3:
    t.2: i64 = add(argument.2, 1)
    jump k1(t.2)
  k4:
    return (argument.2)
  k5:
    return (argument.2)

function message(exn: word) -> word
    t: word = select [exn]
    if t == @Fail then k1 else k2
  k1:
    text: word = select [exn + 8]
    t.2: word = allocate {0: text, 8: #1}
    t.3: word = allocate {0: @data.11, 8: t.2}
    tail concat(t.3)
  k2:
    if t == @Io then k3 else k5
  k3:
    t.4: word product = select [exn + 8]
    name: word = select [t.4 + 16]
    function: word = select [t.4 + 8]
    cause: word = select [t.4]
    call message(cause) to k4
  k4(t.5: word):
    t.6: word = allocate {0: t.5, 8: #1}
    t.7: word = allocate {0: @data.8, 8: t.6}
    t.8: word = allocate {0: name, 8: t.7}
    t.9: word = allocate {0: @data.9, 8: t.8}
    t.10: word = allocate {0: function, 8: t.9}
    t.11: word = allocate {0: @data.10, 8: t.10}
    tail concat(t.11)
  k5:
    t.12: word = select [exn]
    result: word = select [t.12]
    return (result)

function decimal(n: i64) -> word
    t: i64 = mod(n, 10)
    t.2: i64 = add(t, 48)
    t.3: i8 = zext(t.2)
    t.4: word = sequence i8[1]
    store [t.4 + 0 * 1 + 8], t.3
    sequence.fill(t.4)
    if n < 10 then k1 else k2
  k1:
    return (t.4)
  k2:
    t.5: i64 = div(n, 10)
    call decimal(t.5) to k3
  k3(t.6: word):
    t.7: i64 length = select [t.6]
    if t.7 == 0 then k4 else k5
  k4:
    return (t.4)
  k5:
    t.8: i64 length = select [t.6]
    t.9: i64 = add(t.8, 1)
    if t.9 <=u 2147483647 then k6 else k9
  k6:
    result: word = sequence i8[t.9]
    t.10: i64 length = select [t.6]
    call copy(result, 0, t.6, 0, t.10) to k7
  k7:
    t.11: i64 length = select [t.6]
    call copy(result, t.11, t.4, 0, 1) to k8
  k8:
    return (result)
  k9 cold:
    raise @Size.2

chunk top_level.2()
    t: word grows = allocate mutable {0: #1}
    result: word = sequence i64[4]
    jump k1(0)
  k1(i: i64):
    if i < 4 then k2 else k4
  k2:
    checked i * i to k3 overflow k18
  k3(result.2: i64):
    store [result + i * 8 + 8], result.2
    t.2: i64 = add(i, 1)
    jump k1(t.2)
  k4:
    readers: word bounded = allocate mutable {0: 1i8}
    t.3: i8 = load [readers]
    jump k5(t.3)
  k5(argument: i8):
    switch bits argument {0: k19, 1: k6}
  k6:
    jump k7(0, t, 10)
  k7(argument.2: i64, argument.3: word grows, argument.4: i64):
    switch bits argument.4 {0: k14, _: k8}
  k8:
    t.4: word grows = load [argument.3]
    if t.4 is immediate then k9 else k11
  k9:
    checked argument.2 + 1 to k10 overflow k18
  k10(t.5: i64):
    t.6: word grows = allocate mutable {0: #1}
    t.7: word grows = allocate {0: t.6, 8: t.5}
    store [argument.3], t.7 barrier
    jump k12(t.5, t.6)
  k11:
    s: i64 = select [t.4 + 8]
    s.2: word grows = select [t.4]
    jump k12(s, s.2)
  k12(t.8: i64, t.9: word grows):
    checked argument.4 - 1 to k13 overflow k18
  k13(t.10: i64):
    jump k7(t.8, t.9, t.10)
  k14:
    result.3: i64 = load [result + 3 * 8 + 8]
    checked argument.2 + result.3 to k15 overflow k18
  k15(result.4: i64):
    if result.4 == 19 then k17 else k16
  k16:
    jump k5(0i8)
  k17 cold:
    store [@trace], 589865
    raise @t
  k18 cold:
    raise @Overflow.2
  k19:
    store [@exiting], 1i8
    t.11: word = load [@flushStreams]
    call ?() with t.11 to k20
  k20:
    sys.exit(0)
    unreachable

function lines(argument: word, argument.2: i64) -> word
    jump k1(argument, argument.2)
  k1(argument.3: word, argument.4: i64):
    if argument.3 is immediate then k47 else k2
  k2:
    t: i64 = select [argument.3 + 8]
    t.2: i64 = select [argument.3 + 16]
    outer: word = select [argument.3]
    if argument.4 < 20 then k27 else k3
  k3:
    t.3: i64 = select [@t.4]
    t.4: i64 = sub(t.3, 20)
    if t.4 <= argument.4 then k8 else k4
  k4:
    if argument.4 == 20 then k6 else k5
  k5:
    t.5: i64 = add(argument.4, 1)
    jump k1(outer, t.5)
  k6:
    t.6: i64 = add(argument.4, 1)
    call lines(outer, t.6) to k7
  k7(t.7: word):
    result: word = allocate {0: @data.14, 8: t.7}
    return (result)
  k8:
    if argument.4 == 0 then k9 else k10
  k9:
    jump k11(@data.20)
  k10:
    jump k11(@data.19)
  k11(t.8: word):
    t.9: i64 = div(t, 1099511627776)
    call find(t.9) to k12
  k12(t.10: i64):
    t.11: i64 = sub(t.10, t.9)
    if t.11 == 10 then k13 else k14
  k13:
    jump k17(@data.7)
  k14:
    if t.11 <=u 2147483647 then k15 else k46
  k15:
    result.2: word = sequence i8[t.11]
    call copy(result.2, 0, @data.7, t.9, t.11) to k16
  k16:
    jump k17(result.2)
  k17(path: word):
    t.12: i64 = div(t, 65536)
    t.13: i64 = mod(t.12, 16777216)
    call decimal(t.13) to k18
  k18(t.14: word):
    t.15: i64 = mod(t, 65536)
    call decimal(t.15) to k19
  k19(t.16: word):
    t.17: word = allocate {0: t.16, 8: #1}
    t.18: word = allocate {0: @data.15, 8: t.17}
    t.19: word = allocate {0: t.14, 8: t.18}
    t.20: word = allocate {0: @data.15, 8: t.19}
    t.21: word = allocate {0: path, 8: t.20}
    call concat(t.21) to k20
  k20(t.22: word):
    if t.2 == 1 then k21 else k22
  k21:
    jump k25(@data.18)
  k22:
    call decimal(t.2) to k23
  k23(t.23: word):
    t.24: word = allocate {0: t.23, 8: @t.3}
    t.25: word = allocate {0: @data.17, 8: t.24}
    call concat(t.25) to k24
  k24(t.26: word):
    jump k25(t.26)
  k25(t.27: word):
    t.28: i64 = add(argument.4, 1)
    call lines(outer, t.28) to k26
  k26(t.29: word):
    t.30: word = allocate {0: @data.3, 8: t.29}
    t.31: word = allocate {0: t.27, 8: t.30}
    t.32: word = allocate {0: t.22, 8: t.31}
    result.3: word = allocate {0: t.8, 8: t.32}
    return (result.3)
  k27:
    if argument.4 == 0 then k28 else k29
  k28:
    jump k30(@data.20)
  k29:
    jump k30(@data.19)
  k30(t.33: word):
    t.34: i64 = div(t, 1099511627776)
    call find(t.34) to k31
  k31(t.35: i64):
    t.36: i64 = sub(t.35, t.34)
    if t.36 == 10 then k32 else k33
  k32:
    jump k36(@data.7)
  k33:
    if t.36 <=u 2147483647 then k34 else k46
  k34:
    result.4: word = sequence i8[t.36]
    call copy(result.4, 0, @data.7, t.34, t.36) to k35
  k35:
    jump k36(result.4)
  k36(path.2: word):
    t.37: i64 = div(t, 65536)
    t.38: i64 = mod(t.37, 16777216)
    call decimal(t.38) to k37
  k37(t.39: word):
    t.40: i64 = mod(t, 65536)
    call decimal(t.40) to k38
  k38(t.41: word):
    t.42: word = allocate {0: t.41, 8: #1}
    t.43: word = allocate {0: @data.15, 8: t.42}
    t.44: word = allocate {0: t.39, 8: t.43}
    t.45: word = allocate {0: @data.15, 8: t.44}
    t.46: word = allocate {0: path.2, 8: t.45}
    call concat(t.46) to k39
  k39(t.47: word):
    if t.2 == 1 then k40 else k41
  k40:
    jump k44(@data.18)
  k41:
    call decimal(t.2) to k42
  k42(t.48: word):
    t.49: word = allocate {0: t.48, 8: @t.2}
    t.50: word = allocate {0: @data.17, 8: t.49}
    call concat(t.50) to k43
  k43(t.51: word):
    jump k44(t.51)
  k44(t.52: word):
    t.53: i64 = add(argument.4, 1)
    call lines(outer, t.53) to k45
  k45(t.54: word):
    t.55: word = allocate {0: @data.3, 8: t.54}
    t.56: word = allocate {0: t.52, 8: t.55}
    t.57: word = allocate {0: t.47, 8: t.56}
    result.5: word = allocate {0: t.33, 8: t.57}
    return (result.5)
  k46 cold:
    raise @Size.2
  k47:
    return (#1)

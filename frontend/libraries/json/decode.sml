structure JSONDecode :>
sig
  include JSON_ERRORS
  type 'a decoder

  val decode : 'a decoder -> JSON.value -> 'a
  val decodeString : 'a decoder -> string -> 'a
  val decodeFile : 'a decoder -> string -> 'a

  val bool : bool decoder
  val int : int decoder
  val intInf : IntInf.int decoder
  val number : Real64.real decoder
  val string : string decoder
  val null : 'a -> 'a decoder
  val raw : JSON.value decoder
  val rawObject : (string * JSON.value) list decoder
  val rawArray : JSON.value vector decoder

  val nullable : 'a decoder -> 'a option decoder
  val array : 'a decoder -> 'a list decoder
  val sub : int -> 'a decoder -> 'a decoder
  val field : string -> 'a decoder -> 'a decoder
  val at : JSONUtil.path -> 'a decoder -> 'a decoder

  val seq : 'a decoder -> ('a -> 'b) decoder -> 'b decoder
  val reqField : string -> 'a decoder -> ('a -> 'b) decoder -> 'b decoder
  val optField : string -> 'a decoder -> ('a option -> 'b) decoder -> 'b decoder
  val dfltField : string -> 'a decoder -> 'a -> ('a -> 'b) decoder -> 'b decoder

  val succeed : 'a -> 'a decoder
  val fail : string -> 'a decoder
  val andThen : ('a -> 'b decoder) -> 'a decoder -> 'b decoder
  val delay : (unit -> 'a decoder) -> 'a decoder
  val orElse : 'a decoder * 'a decoder -> 'a decoder
  val choose : 'a decoder list -> 'a decoder
  val try : 'a decoder -> 'a option decoder

  val map : ('a -> 'b) -> 'a decoder -> 'b decoder
  val map2 : ('a * 'b -> 'r) -> 'a decoder * 'b decoder -> 'r decoder
  val map3 : ('a * 'b * 'c -> 'r) -> 'a decoder * 'b decoder * 'c decoder -> 'r decoder
  val map4 :
    ('a * 'b * 'c * 'd -> 'r) -> 'a decoder * 'b decoder * 'c decoder * 'd decoder -> 'r decoder
  val tuple2 : 'a decoder * 'b decoder -> ('a * 'b) decoder
  val tuple3 : 'a decoder * 'b decoder * 'c decoder -> ('a * 'b * 'c) decoder
  val tuple4 : 'a decoder * 'b decoder * 'c decoder * 'd decoder -> ('a * 'b * 'c * 'd) decoder
end =
struct
  open JSONUtil

  type 'a decoder = JSON.value -> 'a

  fun decode decoder value = decoder value
  fun decodeString decoder = decoder o JSONParser.parse o JSONParser.openString
  fun decodeFile decoder = decoder o JSONParser.parseFile

  val bool = asBool
  val int = asInt
  val intInf = asIntInf
  val string = asString
  fun raw value = value
  val rawArray = asArray

  fun number (JSON.INT n) = Real64.fromLargeInt n
    | number value = Real.toLarge (asNumber value)

  fun null result JSON.NULL = result
    | null _ value = raise JSONError (NotNull, value)

  fun rawObject (JSON.OBJECT fields) = fields
    | rawObject value = raise JSONError (NotObject, value)

  fun nullable _ JSON.NULL = NONE
    | nullable decoder value = SOME (decoder value)

  val array = arrayMap
  fun at path decoder value = decoder (get (value, path))
  fun sub index = at [SUB index]
  fun field key decoder value = decoder (lookupField value key)

  fun seq decoder next value = let val argument = decoder value in next value argument end
  fun optional (key, decoder) value = Option.map decoder (findField value key)
  fun reqField key decoder = seq (field key decoder)
  fun optField key decoder = seq (optional (key, decoder))
  fun dfltField key decoder default =
    seq (fn value => getOpt (optional (key, decoder) value, default))

  fun succeed result _ = result
  fun fail message value = raise JSONError (Fail message, value)
  fun andThen next decoder value = next (decoder value) value
  fun delay make value = make () value
  fun orElse (first, second) value = first value handle JSONError _ => second value
  fun choose decoders = foldr orElse (fail "no choice") decoders
  fun try decoder = orElse (SOME o decoder, succeed NONE)

  fun tuple2 (a, b) value = (a value, b value)
  fun tuple3 (a, b, c) value = (a value, b value, c value)
  fun tuple4 (a, b, c, d) value = (a value, b value, c value, d value)
  fun map f decoder = f o decoder
  fun map2 f decoders = f o tuple2 decoders
  fun map3 f decoders = f o tuple3 decoders
  fun map4 f decoders = f o tuple4 decoders
end

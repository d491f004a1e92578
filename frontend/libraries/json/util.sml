structure JSONUtil :
sig
  include JSON_ERRORS

  val asBool : JSON.value -> bool
  val asInt : JSON.value -> int
  val asIntInf : JSON.value -> IntInf.int
  val asNumber : JSON.value -> real
  val asString : JSON.value -> string
  val asArray : JSON.value -> JSON.value vector
  val arrayMap : (JSON.value -> 'a) -> JSON.value -> 'a list

  val findField : JSON.value -> string -> JSON.value option
  val lookupField : JSON.value -> string -> JSON.value
  val hasField : string -> JSON.value -> bool
  val testField : string -> (JSON.value -> bool) -> JSON.value -> bool

  datatype edge = SEL of string | SUB of int | FIND of JSON.value -> bool
  type path = edge list

  val get : JSON.value * path -> JSON.value
  val replace : JSON.value * path * JSON.value -> JSON.value
  val insert : JSON.value * path * string * JSON.value -> JSON.value
  val append : JSON.value * path * JSON.value list -> JSON.value
end =
struct
  open JSON JSONErrors

  fun asBool (BOOL truth) = truth
    | asBool value = raise JSONError (NotBool, value)

  fun asIntInf (INT n) = n
    | asIntInf value = raise JSONError (NotInt, value)

  fun asInt value =
    Int.fromLarge (asIntInf value) handle Overflow => raise JSONError (Overflow, value)

  fun asNumber (INT n) = Real.fromLargeInt n
    | asNumber (FLOAT x) = x
    | asNumber value = raise JSONError (NotNumber, value)

  fun asString (STRING text) = text
    | asString value = raise JSONError (NotString, value)

  fun elements (ARRAY values) = values
    | elements value = raise JSONError (NotArray, value)

  fun fields (OBJECT fields) = fields
    | fields value = raise JSONError (NotObject, value)

  val asArray = Vector.fromList o elements
  fun arrayMap f = map f o elements

  fun findField value =
    let val fields = fields value
    in fn key => Option.map #2 (List.find (fn (other, _) => other = key) fields) end

  fun lookupField value =
    let fun missing key = raise JSONError (FieldNotFound key, value)
    in fn key => case findField value key of SOME field => field | NONE => missing key end

  fun testField key test (value as OBJECT _) = getOpt (Option.map test (findField value key), false)
    | testField _ _ _ = false

  fun hasField key = testField key (fn _ => true)

  datatype edge = SEL of string | SUB of int | FIND of value -> bool
  type path = edge list

  (* The part of `value` that `edge` leads to, and a function that puts another in its place. *)
  fun follow (edge, value) =
    let
      fun search (test, missing) items =
        let
          fun from (_, _, []) = raise JSONError (missing, value)
            | from (i, passed, item :: rest) =
                if test (i, item) then (item, fn new => List.revAppend (passed, new :: rest))
                else from (i + 1, item :: passed, rest)
        in
          from (0, [], items)
        end
      fun element wanted =
        let val (item, put) = search wanted (elements value) in (item, ARRAY o put) end
    in
      case edge of
        SUB index => element (fn (i, _) => i = index, ArrayBounds index)
      | FIND test => element (test o #2, ElemNotFound)
      | SEL key =>
          let
            fun isWanted (_, (other, _)) = other = key
            val ((_, item), put) = search (isWanted, FieldNotFound key) (fields value)
          in
            (item, fn new => OBJECT (put (key, new)))
          end
    end

  fun get (value, path) = foldl (#1 o follow) value path

  fun change (value, [], f) = f value
    | change (value, edge :: path, f) =
        let val (part, put) = follow (edge, value) in put (change (part, path, f)) end

  fun replace (value, path, new) = change (value, path, fn _ => new)
  fun append (value, path, more) = change (value, path, fn array => ARRAY (elements array @ more))

  fun insert (value, path, key, new) =
    change (value, path, fn object =>
      OBJECT ((key, new) :: List.filter (fn (other, _) => other <> key) (fields object)))
end

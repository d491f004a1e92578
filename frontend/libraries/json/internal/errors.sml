structure JSONErrors =
struct
  (* The other exceptions are only ever the first argument of this one. *)
  exception JSONError of exn * JSON.value
  exception NotNull and NotBool and NotInt and NotNumber and NotString and NotObject and NotArray
  exception FieldNotFound of string and ArrayBounds of int and ElemNotFound

  fun exnMessage (JSONError (reason, value)) =
        let
          val kind =
            case value of
              JSON.NULL => "'null'"
            | JSON.BOOL truth => "'" ^ Bool.toString truth ^ "'"
            | JSON.INT _ => "number"
            | JSON.FLOAT _ => "floating-point number"
            | JSON.STRING _ => "string"
            | JSON.ARRAY _ => "array"
            | JSON.OBJECT _ => "object"
          fun expected what = concat ["expected ", what, ", but found ", kind]
        in
          case reason of
            NotNull => expected "'null'"
          | NotBool => expected "boolean"
          | NotInt => expected "integer"
          | NotNumber => expected "number"
          | NotString => expected "string"
          | NotObject => expected "object"
          | NotArray => expected "array"
          | FieldNotFound key => "no definition for field \"" ^ key ^ "\" in object"
          | ArrayBounds i => "index " ^ Int.toString i ^ " out of bounds for array"
          | ElemNotFound => "no matching element found in " ^ kind
          | Fail message => "Failure: " ^ message
          | Overflow => "integer too large"
          | _ => General.exnMessage reason ^ " in " ^ kind
        end
    | exnMessage other = General.exnMessage other
end

signature JSON_ERRORS =
sig
  exception JSONError of exn * JSON.value
  exception NotNull and NotBool and NotInt and NotNumber and NotString and NotObject and NotArray
  exception FieldNotFound of string and ArrayBounds of int and ElemNotFound

  val exnMessage : exn -> string
end

structure PrimeSizes : sig val pick : int -> int end =
struct
  fun isPrime n =
    let fun from d = d * d > n orelse (n mod d <> 0 andalso from (d + 1)) in from 2 end

  fun primeFrom n = if isPrime n then n else primeFrom (n + 1)

  (* The sizes are the first prime from each power of the square root of two, up to 2^21. *)
  fun pick wanted =
    let
      fun from exponent =
        let val size = primeFrom (ceil (Math.pow (2.0, real exponent / 2.0)))
        in if size >= wanted orelse exponent = 42 then size else from (exponent + 1) end
    in
      if wanted <= 11 then 11 else from 7
    end
end

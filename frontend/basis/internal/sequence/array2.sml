(* Two-dimensional arrays. `Array2` and the monomorphic ones hide this representation. *)

structure RawArray2 =
struct
  (* Sizes come from the user, so their product is checked. *)
  fun area (rows : int64, columns) =
    if rows < 0 orelse columns < 0 then raise Size else rows * columns handle Overflow => raise Size

  open Index

  (* The elements lie row after row. *)
  type 'a array = {elements : 'a Default.array, rows : int64, columns : int64}
  type 'a region = {base : 'a array, row : int, col : int, nrows : int option, ncols : int option}
  datatype traversal = RowMajor | ColMajor

  type rectangle = {top : int64, left : int64, height : int64, width : int64}

  fun whole ({rows, columns, ...} : 'a array) : rectangle =
    {top = 0, left = 0, height = rows, width = columns}

  fun checked ({base = {rows, columns, ...}, row, col, nrows, ncols} : 'a region) : rectangle =
    { top = toIndex row, height = sliceSize (rows, toIndex row, nrows)
    , left = toIndex col, width = sliceSize (columns, toIndex col, ncols) }

  (* Folds over the positions of a rectangle. One pair of loops serves both orders, so that `f`
     has one call and inlines. *)
  fun foldPositions (order, {top, left, height, width} : rectangle, f, initial) =
    let
      val byRows = order = RowMajor
      val (outerCount, innerCount) = if byRows then (height, width) else (width, height)
      fun outer (i, result) =
        let
          fun inner (j, result) =
            if j < innerCount then
              inner
                ( j + 1
                , f (top + (if byRows then i else j), left + (if byRows then j else i), result) )
            else outer (i + 1, result)
        in
          if i < outerCount then inner (0, result) else result
        end
    in
      if innerCount = 0 then initial else outer (0, initial)
    end

  fun get ({elements, columns, ...} : 'a array, i, j) = RawArray.get (elements, i * columns + j)
  fun set ({elements, columns, ...} : 'a array, i, j, x) =
    RawArray.set (elements, i * columns + j, x)

  fun allocate (rows, columns) : 'a array =
    {elements = RawArray.allocate (area (rows, columns)), rows = rows, columns = columns}

  fun array (rows, columns, x) : 'a array =
    let val (rows, columns) = (toIndex rows, toIndex columns)
    in {elements = RawArray.new (area (rows, columns), x), rows = rows, columns = columns}
    end

  fun fromList lists : 'a array =
    let val columns = case lists of [] => 0 | first :: _ => List.length first
    in
      if List.all (fn list => List.length list = columns) lists then
        { elements = RawArray.fromList (List.concat lists)
        , rows = toIndex (List.length lists), columns = toIndex columns }
      else raise Size
    end

  (* Where `f` may return twice, all its results come first, and then each return has its own array. *)
  fun tabulate order (rows, columns, f) =
    let
      val (rows, columns) = (toIndex rows, toIndex columns)
      fun element (i, j) = f (fromIndex i, fromIndex j)
      fun build element =
        let
          val result = allocate (rows, columns)
          fun fill (i, j, ()) = set (result, i, j, element (i, j))
        in
          foldPositions (order, whole result, fill, ());
          result
        end
    in
      if Program.capturesContinuations () then
        let
          val byRows = order = RowMajor
          val results =
            RawVector.tabulate (area (rows, columns), fn n =>
              element (if byRows then (n div columns, n mod columns) else (n mod rows, n div rows)))
        in
          build (fn (i, j) => RawVector.get (results, if byRows then i * columns + j else j * rows + i))
        end
      else build element
    end

  fun contains ({rows, columns, ...} : 'a array, i, j) =
    below (toIndex i, rows) andalso below (toIndex j, columns)

  fun sub (array, i, j) =
    if contains (array, i, j) then get (array, toIndex i, toIndex j) else raise Subscript

  fun update (array, i, j, x) =
    if contains (array, i, j) then set (array, toIndex i, toIndex j, x) else raise Subscript

  fun nRows (array : 'a array) = fromIndex (#rows array)
  fun nCols (array : 'a array) = fromIndex (#columns array)
  fun dimensions array = (nRows array, nCols array)

  fun row ({elements, rows, columns} : 'a array, i) =
    if below (toIndex i, rows) then RawArray.toVector (elements, toIndex i * columns, columns)
    else raise Subscript

  fun column (array as {rows, columns, ...} : 'a array, j) =
    if below (toIndex j, columns) then RawVector.tabulate (rows, fn i => get (array, i, toIndex j))
    else raise Subscript

  fun copy {src : 'a region, dst : 'a array, dst_row, dst_col} =
    let
      val {top, left, height, width} = checked src
      val {elements, columns, ...} = #base src
      val (targetTop, targetLeft) = (toIndex dst_row, toIndex dst_col)
      fun copyRow i =
        RawArray.copy
          ( #elements dst, (targetTop + i) * #columns dst + targetLeft
          , elements, (top + i) * columns + left, width )
      fun downward i = if i < height then (copyRow i; downward (i + 1)) else ()
      fun upward i = if i < 0 then () else (copyRow i; upward (i - 1))
    in
      checkRange (#rows dst, targetTop, height);
      checkRange (#columns dst, targetLeft, width);
      (* Within one array, a row must be read before it is overwritten. *)
      if targetTop <= top then downward 0 else upward (height - 1)
    end

  fun foldi order f initial (region : 'a region) =
    let fun visit (i, j, result) = f (fromIndex i, fromIndex j, get (#base region, i, j), result)
    in foldPositions (order, checked region, visit, initial)
    end

  fun fold order f initial array =
    foldPositions (order, whole array, fn (i, j, result) => f (get (array, i, j), result), initial)

  fun appi order f region = foldi order (fn (i, j, x, ()) => f (i, j, x)) () region
  fun app order f array = fold order (fn (x, ()) => f x) () array

  fun modifyi order f (region : 'a region) =
    appi order (fn (i, j, x) => set (#base region, toIndex i, toIndex j, f (i, j, x))) region

  fun modify order f array =
    foldPositions
      (order, whole array, fn (i, j, ()) => set (array, i, j, f (get (array, i, j))), ())
end

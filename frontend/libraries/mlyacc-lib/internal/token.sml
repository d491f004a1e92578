structure Token : TOKEN =
struct
  structure LrTable = LrTable
  datatype ('value, 'pos) token = TOKEN of LrTable.term * ('value * 'pos * 'pos)

  fun sameToken (TOKEN (first, _), TOKEN (second, _)) = first = second
end

import FieldCrypto
import StoreAPI

/// Some rows' edits as arrays, one for each column, and the expressions that read them back. Cells with no edit are never
/// sent, since they may be plaintext.
struct EditArrays {
  /// A column's new value.
  struct Assignment {
    var column: String
    var value: String
    /// An expression that is empty text for a row that keeps its value. Nil if none does.
    var isEdited: String?

    var sql: String {
      "\(column) = " + (isEdited.map { "CASE WHEN \($0) = '' THEN t.\(column) ELSE \(value) END" } ?? value)
    }
  }

  /// It has the parameters, and is given its SQL by the caller.
  private(set) var statement = Statement("")
  /// The arrays that go by way of the staging table.
  private(set) var staged: [[UInt8]] = []
  private var arrays: [String] = []
  private let batch: RowBatch
  private let rows: [Int]
  private let queries: RowQueries
  private let isStaged: Bool

  init(_ rows: [Int], of batch: RowBatch, queries: RowQueries, isStaged: Bool) {
    self.rows = rows
    self.batch = batch
    self.queries = queries
    self.isStaged = isStaged
  }

  /// One row `e` for each of the rows. It comes after all that adds an array.
  var source: String {
    "unnest(\(arrays.joined(separator: ", "))) AS e (\(arrays.indices.map { "a\($0)" }.joined(separator: ", ")))"
  }

  /// Each key column of the table `t`, with its value.
  mutating func keys() -> [(column: String, value: String)] {
    let (batch, queries) = (batch, queries)
    return queries.selection.key.columns.enumerated().map { cell, column in
      let keys = add { row, text in if let key = batch[row, cell] { queries.codecs[cell].encode(key, into: &text) } }
      return ("t.\(SQLText.quote(column.name))\(column.collate)", "\(keys)::\(queries.types[cell].base)")
    }
  }

  mutating func assignments() -> [Assignment] {
    queries.selection.columns.enumerated().compactMap {
      assignment(to: SQLText.quote($1.name), cell: batch.keyWidth + $0)
    }
  }

  /// Returns the expression for a row's element.
  mutating func add(_ write: (_ row: Int, inout [UInt8]) -> Void) -> String {
    var array = TextArray(count: rows.count, capacity: 12 * rows.count)
    for row in rows { array.append { write(row, &$0) } }
    return add(array)
  }

  private mutating func assignment(to column: String, cell: Int) -> Assignment? {
    let batch = batch
    let edits = rows.map { batch.edits[$0 * batch.width + cell] }
    let count = edits.count { $0 != nil }
    guard count > 0 else { return nil }
    let type = queries.types[cell]
    // Only a version column has no original type and takes integers, and its value is the same for every row.
    let isVersion = queries.selection.columns[cell - batch.keyWidth].originalType == nil && edits[0]?.type == .int
    if isVersion, count == edits.count, let version = edits[0].map({ batch.editedBytes[$0.range] }),
      edits.allSatisfy({ $0.map { batch.editedBytes[$0.range] } == version })
    {
      let number = isStaged ? SQLText.literal(String(decoding: version, as: UTF8.self)) : statement.bind(Array(version))
      return Assignment(column: column, value: "\(number)::\(type.base)")
    }
    var values = TextArray(count: edits.count, capacity: edits.reduce(0) { $0 + ($1?.range.count ?? 0) })
    let codec = queries.codecs[cell]
    for edit in edits {
      guard let edit, let type = edit.type else {
        values.appendNull()
        continue
      }
      values.append { codec.encode(Value(type, batch.editedBytes[edit.range]), into: &$0) }
    }
    let text = add(values)
    // Plaintext returns to a column of its own type beside a twin. Dividing by zero refuses what would be changed.
    var value = "\(text)::\(type.base)"
    if isStaged && !isVersion && !["text", "bytea"].contains(type.sql) {
      let fits = type.fits(text) + (codec.shape.money == nil ? "" : " AND (\(MoneyText.isPrinted(text))) IS NOT FALSE")
      value = "CASE 1 / (\(fits))::int WHEN 1 THEN \(value) END"
    }
    if count == edits.count { return Assignment(column: column, value: value) }
    let isEdited = add { row, text in if batch.edits[row * batch.width + cell] != nil { text.append(UInt8(ascii: "1")) }
    }
    return Assignment(column: column, value: value, isEdited: isEdited)
  }

  private mutating func add(_ array: TextArray) -> String {
    if isStaged {
      arrays.append("(SELECT cells FROM staged WHERE number = \(staged.count))")
      staged.append(array.bytes)
    } else {
      arrays.append(statement.bind(array.bytes, as: "text[]"))
    }
    return "e.a\(arrays.count - 1)"
  }
}

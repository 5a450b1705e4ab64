import StoreAPI

/// A row of `sqlite_schema`: a table, index, view or trigger, and the text that made it.
struct SchemaObject {
  var type: String
  var name: String
  var table: String
  var sql: String

  var tokens: [SQLText.Token] { SQLText.tokens(of: sql, bracketsQuote: true) }

  var isGuard: Bool { type == "trigger" && name.hasPrefix("migrator_guard_") }

  func belongs(to table: String) -> Bool { self.table.isSameName(as: table) }

  /// SQLite takes a string for a name wherever only a name would do.
  func mentions(_ name: String) -> Bool { tokens.contains { $0.kind != .symbol && $0.text.isSameName(as: name) } }
}

extension Connection {
  func hasTable(_ name: String) throws -> Bool {
    try !rows("SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ?", name) { _ in }.isEmpty
  }

  /// The table itself, and every object whose text names it.
  func objects(around table: String) throws -> [SchemaObject] {
    // SQLite narrows them down first, by a part of the name that no style of quoting changes.
    let part = table.unicodeScalars.split { "\"'`".unicodeScalars.contains($0) }.first.map { String($0) } ?? ""
    return try objects(containing: part).filter { $0.belongs(to: table) || $0.mentions(table) }
  }

  func objects(containing text: String) throws -> [SchemaObject] {
    try rows(
      "SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE instr(lower(sql), lower(?)) ORDER BY 1, 2", text
    ) {
      SchemaObject(type: $0.text(0), name: $0.text(1), table: $0.text(2), sql: $0.text(3))
    }
  }
}

extension String {
  func isSameName(as other: String) -> Bool {
    utf8.count == other.utf8.count && SQLText.folded(self) == SQLText.folded(other)
  }

  /// The text at these offsets of its UTF-8.
  subscript(bytes range: Range<Int>) -> String {
    String(decoding: utf8.dropFirst(range.lowerBound).prefix(range.count), as: UTF8.self)
  }

  func replacing(bytes range: Range<Int>, with text: String) -> String {
    self[bytes: 0..<range.lowerBound] + text + self[bytes: range.upperBound..<utf8.count]
  }
}

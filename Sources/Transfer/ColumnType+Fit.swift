import StoreAPI

extension ColumnType {
  /// Whether a rollback into this type gives back any value of `source` as it is, or else fails aloud.
  func changesNoValue(of source: ColumnType) -> Bool {
    if isVaryingText { return true }
    switch (source.encoding, encoding) {
    case (.blob, .blob), (.int, .int), (.timestamp, .number), (.timestampWithZone, .number): return true
    case (.int, .number): return isNamed("int")
    case (.number, .int), (.number, .number): return source.isNamed("int") && isNamed("int")
    case (.text, .number): return ["date", "uuid"].contains(source.base)
    default: return false
    }
  }

  /// Postgres's `char(n)` pads, and its `"char"` cuts.
  private var isVaryingText: Bool {
    encoding == .text && (base.isEmpty || ["text", "clob", "varchar", "varying"].contains(where: isNamed))
  }

  private func isNamed(_ part: String) -> Bool { SQLText.folded(base).contains(part) }
}

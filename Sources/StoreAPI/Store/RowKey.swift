import FieldCrypto

/// The values of a row's walk key.
package struct RowKey: Hashable, Sendable {
  package var values: [Value]

  /// Whether it is made of a field's values.
  private let isSecret: Bool

  package init(_ values: [Value], isSecret: Bool = false) {
    self.values = values
    self.isSecret = isSecret
  }
}

extension RowKey: CustomStringConvertible {
  /// For a person to find the row by. A long part is cut.
  package var description: String {
    if isSecret { return "(not shown: its key is a field)" }
    let parts = values.map { value in
      let bytes = value.bytes.prefix(64)
      let text = value.type == .blob ? "x'\(Hex.string(bytes))'" : String(decoding: bytes, as: UTF8.self)
      return bytes.count < value.bytes.count ? text + "…" : text
    }
    return parts.count == 1 ? parts[0] : "(\(parts.joined(separator: ", ")))"
  }
}

extension RowKey: Codable {
  /// Each part is stored as `type:hex`, since a text key need not be valid UTF-8.
  package func encode(to encoder: any Encoder) throws {
    try values.map { "\($0.type.name):\(Hex.string($0.bytes))" }.encode(to: encoder)
  }

  package init(from decoder: any Decoder) throws {
    isSecret = false
    values = try [String](from: decoder).map { part in
      let name = part.prefix { $0 != ":" }
      guard let type = ValueType.allCases.first(where: { $0.name == name }),
        let bytes = Hex.decode(ArraySlice(part.utf8.dropFirst(name.utf8.count + 1)))
      else { throw DecodingError.dataCorrupted(.init(codingPath: decoder.codingPath, debugDescription: "a row key")) }
      return Value(type, bytes[...])
    }
  }
}

extension RowKey {
  /// Where the next of some stretches of rows starts, so that the last one ends at `last`. Only integers can be skipped.
  package func skipping(toward last: RowKey, stretches: Int, of rows: Int) -> RowKey {
    guard stretches > 0, let reached = integer, let last = last.integer else { return self }
    let skipped = max(0, (last - reached) / Int128(stretches) - Int128(rows))
    return RowKey([Value(.int, ArraySlice(String(reached + skipped).utf8))])
  }

  /// Wide enough for the distance between any two keys.
  package var integer: Int128? {
    guard values.count == 1, values[0].type == .int else { return nil }
    return Int128(String(decoding: values[0].bytes, as: UTF8.self))
  }
}

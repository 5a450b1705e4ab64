import Wording

enum JSON {
  /// Compact, on one line.
  static func bytes(of value: some Encodable) throws -> [UInt8] {
    let encoder = JSONEncoder()
    if let key = Advice.phrasingKey { encoder.userInfo[key] = FlagPhrasing() }
    encoder.keyEncodingStrategy = .convertToSnakeCase
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    return Array(try encoder.encode(value))
  }
}

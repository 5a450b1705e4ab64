import MigrationEngine

// Files that are kept in a column, as bytes or in base64.
extension SampledText {
  private static let documentMarks: [[UInt8]] = [Array("%PDF-".utf8), Array(#"{\rtf"#.utf8), [0xD0, 0xCF, 0x11, 0xE0]]
  private static let imageMarks: [[UInt8]] = [
    [0x89, 0x50, 0x4E, 0x47], [0xFF, 0xD8, 0xFF], Array("GIF8".utf8), Array("RIFF".utf8), Array("<svg".utf8),
    [0x49, 0x49, 0x2A, 0x00], [0x4D, 0x4D, 0x00, 0x2A],
  ]

  /// A PDF, or a word processor's file.
  var isDocument: Bool {
    let start = decodedStart
    return Self.documentMarks.contains { start.starts(with: $0) }
      || (start.starts(with: "PK".utf8) && bytes.contains(Array("[Content_Types].xml".utf8)))
  }

  /// It may be a signature or a logo: only its name tells.
  var isImage: Bool {
    let start = decodedStart
    return Self.imageMarks.contains { start.starts(with: $0) }
  }

  /// Its first bytes, from inside any base64 or `data:` URL.
  var decodedStart: [UInt8] {
    let content = starts(withOneOf: ["data:"]) ? bytes.drop { $0 != UInt8(ascii: ",") }.dropFirst() : bytes[...]
    let start = content.prefix(16)
    guard start.count == 16, start.allSatisfy({ $0.isWordByte(or: "+/") }) else { return Array(start) }
    return Array(Data(base64Encoded: Data(start)) ?? Data(start))
  }
}

import FieldCrypto

/// Reads the input as a path, classifies it as a document, and seals and opens whatever in it is plaintext.
struct DocumentTarget: FuzzTarget {
  private static let paths = ["$[*].password", #"$[?(@.kind=="note")].text"#, "$[?@['n']==1.5].a[-1]", "$.b.*"]
  private static let documents = [
    #"[ {"kind":"note", "text":"p\u00e9\/\ud800", "password":{"x":[true,null]}}, {"n":15e-1, "a":[1,"é"]} ]"#,
    "\u{FEFF}" + #"{"b":{"c":"\ud83d\ude00","c":-0.0}}"#,
  ]

  private let formats: [DocumentFormat]
  private let row = RowContext(key: Array("7".utf8))

  init(key: EncryptionKey) throws {
    let paths = try Self.paths.map { try JSONPath($0) }
    formats = try [(nil, false), ("settings.vault", true)].map { context, bindsRow in
      try DocumentFormat(paths: paths, context: context, bindsRow: bindsRow, keyring: KeySet(current: key))
    }
  }

  func seeds() throws -> [[UInt8]] {
    let sealed = try formats.flatMap { format in try Self.documents.map { try seal(Array($0.utf8), with: format) } }
    return sealed + (Self.paths + Self.documents).map { Array($0.utf8) }
  }

  func test(_ input: [UInt8]) throws {
    if let path = try? JSONPath(String(decoding: input, as: UTF8.self)) { _ = path.conflicts(with: path) }
    for format in formats {
      let (found, opened) = try open(input, with: format)
      switch found {
      case .plaintext, .partlySealed:
        let (again, restored) = try open(seal(input, with: format), with: format)
        precondition(again == .sealed(.text), "a sealed document is not sealed")
        precondition(restored == (found == .plaintext ? input : opened), "a document did not come back")
      case .sealed, .nothingToSeal:
        let stored = try seal(input, with: format)
        precondition(stored == input, "a document with nothing left to seal was changed")
      case .partlyReadable:
        precondition(!opened.isEmpty, "a document opened to nothing")
      case .damaged, .foreign, .unavailable, .partlyUnavailable, .malformed, .sealedNull:
        precondition(opened.isEmpty, "part of a faulty document was given out")
      case .misplaced:
        precondition(!opened.isEmpty, "a moved value cannot be recovered")
      }
    }
  }

  private func seal(_ document: [UInt8], with format: DocumentFormat) throws -> [UInt8] {
    var stored: [UInt8] = []
    _ = try format.seal(Value(.text, document[...]), in: row, into: &stored)
    return stored
  }

  private func open(_ stored: [UInt8], with format: DocumentFormat) throws -> (ValueClass, [UInt8]) {
    var opened: [UInt8] = []
    let found = try format.open(Value(.text, stored[...]), in: row, into: &opened)
    return (found, opened)
  }
}

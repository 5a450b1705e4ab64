/// Seals and opens single values of one field's documents. A path is named by its index in `paths`.
final class DocumentEnvelopes {
  /// What one value turned out to be. An authentic one comes with the JSON text that it stands for.
  enum Finding {
    case plaintext
    case sealed([UInt8])
    case misplaced([UInt8])
    case foreign
    case damaged
    case unavailable(KeyAbsence)
  }

  let paths: [JSONPath]
  private let context: String?
  /// One for each path.
  private let formats: [EnvelopeFormat]
  private let spellings: SpellingMember
  private let reader = EnvelopeReader()

  init(paths: [JSONPath], context: String?, bindsRow: Bool, padding: Padding?, keyring: any Keyring, nonces: NonceDraw)
    throws
  {
    self.paths = paths
    self.context = context
    formats = try paths.map {
      try EnvelopeFormat(
        context: context, path: $0.text, bindsRow: bindsRow, padding: padding, keyring: keyring, nonces: nonces)
    }
    spellings = SpellingMember(keyring: keyring, padding: padding)
  }

  /// The JSON string that takes the place of the JSON text `value`. If that is a string, `string` is its content.
  func seal(_ value: ArraySlice<UInt8>, string: ArraySlice<UInt8>?, path: Int, in row: RowContext) throws -> [UInt8] {
    var envelope: [UInt8] = []
    _ = try formats[path].seal(string.map { Value(.text, $0) } ?? Value(.json, value), in: row, into: &envelope)
    if let string, JSONString.quoted(string)[...] != value { try spellings.add(value, to: &envelope, in: row) }
    return JSONString.quoted(envelope[...])
  }

  /// The JSON string that takes the place of one that holds an envelope under another of our keys, of whatever field.
  func reseal(_ string: ArraySlice<UInt8>, in row: RowContext) throws -> [UInt8]? {
    var envelope: [UInt8] = []
    guard try formats.first?.reseal(Value(.text, string), in: row, into: &envelope) != nil else { return nil }
    return try quoted(envelope, replacing: string, in: row)
  }

  /// Another field's envelope is not this one's to pad.
  func lacksPadding(_ string: ArraySlice<UInt8>) -> Bool {
    formats.first?.lacksPadding(Value(.text, string)) == true && (context == nil || namedPath(in: string) != nil)
  }

  func pad(_ string: ArraySlice<UInt8>, in row: RowContext) throws -> [UInt8]? {
    var envelope: [UInt8] = []
    guard lacksPadding(string), try formats.first?.pad(Value(.text, string), in: row, into: &envelope) != nil else {
      return nil
    }
    return try quoted(envelope, replacing: string, in: row)
  }

  private func quoted(_ new: [UInt8], replacing string: ArraySlice<UInt8>, in row: RowContext) throws -> [UInt8] {
    var envelope = new
    if let spelling = try spellings.spelling(from: string, in: row) {
      try spellings.add(spelling[...], to: &envelope, in: row)
    }
    return JSONString.quoted(envelope[...])
  }

  func open(_ string: ArraySlice<UInt8>, selectedBy path: Int, in row: RowContext) throws -> Finding {
    let finding = try open(string, as: path, in: row)
    guard case .misplaced = finding, let named = namedPath(in: string), paths[named].isAlternative(to: paths[path])
    else { return finding }
    return try open(string, as: named, in: row)
  }

  /// Opens a string that no path selects. Nil if it is not one of this field's envelopes, and so not ours to touch.
  func openUnselected(_ string: ArraySlice<UInt8>, in row: RowContext) throws -> Finding? {
    if context != nil { return try namedPath(in: string).map { try open(string, as: $0, in: row) } }
    // An envelope that is bound to nothing names no field. All it can show is that it opens.
    guard !paths.isEmpty, case .sealed(let value) = try open(string, as: 0, in: row) else { return nil }
    return .sealed(value)
  }

  private func open(_ string: ArraySlice<UInt8>, as path: Int, in row: RowContext) throws -> Finding {
    var plaintext: [UInt8] = []
    func json(_ type: ValueType) throws -> [UInt8]? {
      switch type {
      case .text where JSONString.isUTF8(plaintext[...]):
        try spellings.spelling(of: plaintext, from: string, in: row) ?? JSONString.quoted(plaintext[...])
      case .json, .int, .real:
        JSONDocument(plaintext[...]) == nil ? nil : plaintext
      case .text, .blob:
        nil
      }
    }
    // A plaintext that JSON cannot hold counts as damaged: putting it back would break the whole document.
    switch try formats[path].open(Value(.text, string), in: row, into: &plaintext) {
    case .plaintext: return .plaintext
    case .sealed(let type): return try json(type).map(Finding.sealed) ?? .damaged
    case .misplaced(let type): return try json(type).map(Finding.misplaced) ?? .damaged
    case .foreign: return .foreign
    case .unavailable(let absence): return .unavailable(absence)
    case .damaged, .partlySealed, .partlyReadable, .partlyUnavailable, .sealedNull, .nothingToSeal, .malformed:
      return .damaged
    }
  }

  /// Which of this field's paths an envelope says it is bound to. Only opening it proves that.
  private func namedPath(in string: ArraySlice<UInt8>) -> Int? {
    guard let context, case .envelope(let envelope) = reader.read(Value(.text, string)),
      let text = EnvelopeBinding.path(in: envelope.aad, context: context)
    else { return nil }
    return paths.firstIndex { $0.text.utf8.elementsEqual(text) }
  }
}

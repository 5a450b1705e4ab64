/// Checks a text against the grammar of RFC 8259 and lists its values. It does not recurse.
struct JSONScanner {
  private let text: ArraySlice<UInt8>
  private var position: Int
  private var nodes: [JSONDocument.Node] = []
  /// The objects and arrays that have begun and not ended.
  private var containers: [Int] = []

  init(_ text: ArraySlice<UInt8>) {
    self.text = text
    position = text.startIndex
  }

  mutating func scan() -> [JSONDocument.Node]? {
    guard scanValue(named: nil) else { return nil }
    while let parent = containers.last {
      let isObject = nodes[parent].kind == .object
      if skipPunctuation(isObject ? "}" : "]") {
        nodes[parent].range = nodes[parent].range.lowerBound..<position
        nodes[parent].end = nodes.count
        containers.removeLast()
        continue
      }
      let isFirst = parent == nodes.count - 1
      guard isFirst || skipPunctuation(","), isObject ? scanMember() : scanValue(named: nil) else { return nil }
    }
    skipWhiteSpace()
    return next == nil ? nodes : nil
  }

  private mutating func scanMember() -> Bool {
    guard skipPunctuation("\""), let name = scanRestOfString(), skipPunctuation(":") else { return false }
    return scanValue(named: name)
  }

  /// Of an object or an array, it takes only the opening bracket.
  private mutating func scanValue(named name: JSONDocument.Spelling?) -> Bool {
    skipWhiteSpace()
    let start = position
    let kind: JSONDocument.Kind
    var hasEscapes = false
    if skip("\"") {
      guard let spelling = scanRestOfString() else { return false }
      kind = .string
      hasEscapes = spelling.hasEscapes
    } else if skip("{") || skip("[") {
      guard containers.count < JSONDocument.depthLimit else { return false }
      kind = text[start] == UInt8(ascii: "{") ? .object : .array
      containers.append(nodes.count)
    } else if skip(word: "true") || skip(word: "false") {
      kind = .boolean
    } else if skip(word: "null") {
      kind = .null
    } else {
      guard skipNumber() else { return false }
      kind = .number
    }
    nodes.append(.init(kind: kind, range: start..<position, end: nodes.count + 1, name: name, hasEscapes: hasEscapes))
    return true
  }

  private mutating func scanRestOfString() -> JSONDocument.Spelling? {
    let start = position
    var hasEscapes = false
    var isASCII = true
    while let byte = next, byte >= 0x20 {
      position += 1
      if byte == UInt8(ascii: "\"") {
        let range = start..<position - 1
        return isASCII || JSONString.isUTF8(text[range]) ? .init(range: range, hasEscapes: hasEscapes) : nil
      } else if byte == UInt8(ascii: "\\") {
        guard let escape = JSONString.escape(startingWith: text[position...]) else { return nil }
        position += escape.length
        hasEscapes = true
      } else if byte >= 0x80 {
        isASCII = false
      }
    }
    return nil
  }

  private mutating func skipNumber() -> Bool {
    _ = skip("-")
    guard skip("0") || skipDigits(), !skip(".") || skipDigits() else { return false }
    guard skip("e") || skip("E") else { return true }
    _ = skip("+") || skip("-")
    return skipDigits()
  }

  private var next: UInt8? { position < text.endIndex ? text[position] : nil }

  private mutating func skipDigits() -> Bool {
    let start = position
    while let byte = next, byte &- UInt8(ascii: "0") < 10 { position += 1 }
    return position > start
  }

  private mutating func skipWhiteSpace() {
    while let byte = next, byte == 0x20 || byte == 0x0A || byte == 0x0D || byte == 0x09 { position += 1 }
  }

  private mutating func skipPunctuation(_ mark: Unicode.Scalar) -> Bool {
    skipWhiteSpace()
    return skip(mark)
  }

  private mutating func skip(_ character: Unicode.Scalar) -> Bool {
    guard next == UInt8(ascii: character) else { return false }
    position += 1
    return true
  }

  private mutating func skip(word: String) -> Bool {
    guard text[position...].starts(with: word.utf8) else { return false }
    position += word.utf8.count
    return true
  }
}

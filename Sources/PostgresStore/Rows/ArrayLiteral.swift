import FieldCrypto
import StoreAPI

/// One-dimensional arrays, between the text that Postgres prints and JSON, which any application can read.
enum ArrayLiteral {
  private static let words = ["t": "true", "f": "false"]

  /// Nil unless the JSON turns back into exactly `literal`.
  static func json(from literal: [UInt8], as encoding: ValueShape) -> [UInt8]? {
    guard let elements = elements(of: literal) else { return nil }
    let json: [UInt8]?
    if encoding == .textArray {
      let encoder = JSONEncoder()
      encoder.outputFormatting = .withoutEscapingSlashes
      json = (try? encoder.encode(elements)).map(Array.init)
    } else {
      json = Array("[\(elements.map { $0.map { words[$0] ?? $0 } ?? "null" }.joined(separator: ","))]".utf8)
    }
    return json.flatMap { self.literal(fromJSON: $0[...], as: encoding) == literal ? $0 : nil }
  }

  /// Nil unless `json` is a flat list of what the array holds.
  static func literal(fromJSON json: ArraySlice<UInt8>, as encoding: ValueShape) -> [UInt8]? {
    func decoded<Element: Decodable>(_ type: Element.Type) -> [Element?]? {
      try? JSONDecoder().decode([Element?].self, from: Data(json))
    }
    let elements: [String?]?
    switch encoding {
    case .textArray:
      elements = decoded(String.self)?.map { $0.map(quoted) }
    case .booleanArray:
      elements = decoded(Bool.self)?.map { $0.map { $0 ? "t" : "f" } }
    case .numberArray where decoded(Double.self) != nil:
      // The digits are carried over as they are written: a Double would round them.
      let numbers = json.split { "[], \t\r\n".utf8.contains($0) }.map { String(decoding: $0, as: UTF8.self) }
      elements = numbers.map { $0 == "null" ? nil : $0 }
    default:
      elements = nil
    }
    return elements.map { Array("{\($0.map { $0 ?? "NULL" }.joined(separator: ","))}".utf8) }
  }

  /// A loose reading, which the round trip in `json` makes strict.
  private static func elements(of literal: [UInt8]) -> [String?]? {
    guard literal.count >= 2, literal.first == UInt8(ascii: "{") else { return nil }
    if literal.count == 2 { return [] }
    var elements: [String?] = []
    var element: [UInt8] = []
    var isQuoted = false
    var wasQuoted = false
    var isEscaped = false
    for byte in literal.dropFirst().dropLast() + [UInt8(ascii: ",")] {
      switch Unicode.Scalar(byte) {
      case _ where isEscaped:
        element.append(byte)
        isEscaped = false
      case "\\": isEscaped = true
      case "\"": (isQuoted, wasQuoted) = (!isQuoted, true)
      case "," where !isQuoted:
        elements.append(
          !wasQuoted && element.elementsEqual("NULL".utf8) ? nil : String(decoding: element, as: UTF8.self))
        element = []
        wasQuoted = false
      case _ where wasQuoted && !isQuoted: return nil
      default: element.append(byte)
      }
    }
    return elements
  }

  /// Quoted where Postgres would quote it.
  private static func quoted(_ element: String) -> String {
    let isPlain = !element.utf8.contains { "{},\"\\ ".utf8.contains($0) || (9...13).contains($0) }
    if isPlain && !element.isEmpty && SQLText.folded(element) != "null" { return element }
    let escaped = element.utf8.flatMap { "\"\\".utf8.contains($0) ? [UInt8(ascii: "\\"), $0] : [$0] }
    return "\"\(String(decoding: escaped, as: UTF8.self))\""
  }
}

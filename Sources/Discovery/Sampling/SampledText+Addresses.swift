// Postal addresses, on one line or on several, and with or without a name before them.
extension SampledText {
  private static let streetsAfterNumber = Vocabulary.set(
    "street st avenue ave road rd boulevard blvd lane ln drive dr way court ct parkway highway terrace place square "
      + "close crescent gardens mews circle trail plaza suite apt rue rua calle avenida")
  private static let streetsBeforeNumber = Vocabulary.set("rue rua calle avenida avenue via viale piazza ulica")
  private static let streetEndings = ["straße", "strasse", "straat", "gatan", "vägen", "gasse", "allee"]

  var isAddress: Bool {
    guard bytes.count <= 200, bytes.contains(32), bytes.contains(where: \.isDigit), !isProse else { return false }
    let words = text.split { !$0.isLetter && !$0.isNumber }.map(String.init)
    guard words.count <= 20 else { return false }
    let numbers = words.indices.filter { words[$0].first?.isNumber == true && words[$0].count <= 6 }
    // In English the number comes first, and its words for a street have other meanings.
    let startsLine = numbers.filter { $0 == 0 || text.contains(", \(words[$0]) ") || text.contains("\n\(words[$0]) ") }
    if startsLine.contains(where: { words[$0...].prefix(6).contains(where: Self.streetsAfterNumber.contains) }) {
      return true
    }
    return !numbers.isEmpty
      && (words.first.map(Self.streetsBeforeNumber.contains) == true || endsInPostalCode
        || words.contains { word in Self.streetEndings.contains(where: word.hasSuffix) })
  }

  /// A state and its ZIP code, or a British postcode, after at least one other part.
  private var endsInPostalCode: Bool {
    let shape = String(
      decoding: bytes.suffix(16).map { $0.isDigit ? UInt8(ascii: "9") : $0.isCapital ? UInt8(ascii: "A") : $0 },
      as: UTF8.self)
    let endings = [" AA 99999", " AA 99999-9999", "A9 9AA", "A99 9AA", "A9A 9AA"]
    return bytes.contains { ",\n".utf8.contains($0) } && endings.contains(where: shape.hasSuffix)
  }
}

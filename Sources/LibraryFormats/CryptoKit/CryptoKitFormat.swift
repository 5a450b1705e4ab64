import FieldCrypto

/// CryptoKit's combined sealed box, under the main key.
package struct CryptoKitFormat: FormatDescriptor {
  package let name = "cryptokit"
  package let options = [
    FormatOption(name: "encoding", choices: ["raw", "json"], fallback: .word("raw"), isInherited: true)
  ]
  package let storesBytes = true

  package init() {}

  package func key(for settings: LibrarySettings) -> LibraryKey? { nil }

  package func coding(for settings: LibrarySettings, shape: ValueShape) -> any PlaintextCoding {
    CryptoKitCoding(shape: shape, isJSON: settings.options["encoding"] == "json")
  }

  package func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container {
    try CryptoKitContainer(keys: [place.key] + place.earlierKeys, retired: place.retiredKeys)
  }
}

/// A value's own bytes, or what `JSONEncoder` makes of the Swift type that the column would have.
struct CryptoKitCoding: PlaintextCoding {
  let shape: ValueShape
  let isJSON: Bool

  func admits(_ stored: Value) -> Bool { isExact(for: stored) || CryptoKitContainer.couldBeCiphertext(stored) }

  func encode(_ value: Value) -> [UInt8]? {
    guard isJSON else { return Array(value.bytes) }
    let text = String(validating: value.bytes, as: UTF8.self)
    if value.type == .blob { return (try? JSONEncoder().encode(Data(value.bytes))).map(Array.init) }
    if shape == .boolean { return Array((text == "t" ? "true" : "false").utf8) }
    if value.type == .json { return Array(value.bytes) }
    if value.type == .text && shape != .decimal && shape.decimalPlaces == nil {
      return text.flatMap { try? JSONEncoder().encode($0) }.map(Array.init)
    }
    return (try? JSONDecoder().decode(Double.self, from: Data(value.bytes))) == nil ? nil : Array(value.bytes)
  }

  func decode(_ bytes: [UInt8]) -> Value? {
    func decoded<Content: Decodable>(_ type: Content.Type) -> Content? {
      try? JSONDecoder().decode(type, from: Data(bytes))
    }
    let verbatim = shape.value(of: bytes)
    guard isJSON, verbatim.type != .json else { return verbatim }
    if shape == .blob, let data = decoded(Data.self) { return Value(.blob, ArraySlice(data)) }
    if let text = decoded(String.self) { return Value(text: text) }
    return decoded(Bool.self).map(shape.value) ?? verbatim
  }
}

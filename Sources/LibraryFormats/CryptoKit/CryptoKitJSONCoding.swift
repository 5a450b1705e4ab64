import FieldCrypto

/// What `JSONEncoder` makes of the Swift type that the column would have.
struct CryptoKitJSONCoding: PlaintextCoding {
  let form: ColumnForm
  let isBoolean: Bool

  var needsOwnSpelling: Bool { isBoolean }

  /// A setter seals an optional as it is. In a column of JSON, `null` is a value.
  func isNull(_ bytes: [UInt8]) -> Bool { form.shape != .json && bytes.elementsEqual("null".utf8) }

  func encode(_ value: Value) -> [UInt8]? {
    if isBoolean { return value.truth.map { Array(String($0).utf8) } }
    if value.type == .blob { return (try? JSONEncoder().encode(Data(value.bytes))).map(Array.init) }
    if value.type == .json { return Array(value.bytes) }
    if value.type == .text && form.shape != .decimal && form.shape.decimalPlaces == nil {
      return value.text.flatMap { try? JSONEncoder().encode($0) }.map(Array.init)
    }
    return (try? JSONDecoder().decode(Double.self, from: Data(value.bytes))) == nil ? nil : Array(value.bytes)
  }

  func decode(_ bytes: [UInt8]) -> Value? {
    func decoded<Content: Decodable>(_ type: Content.Type) -> Content? {
      try? JSONDecoder().decode(type, from: Data(bytes))
    }
    let verbatim = form.value(of: bytes)
    guard verbatim.type != .json else { return verbatim }
    if form.shape == .blob, let data = decoded(Data.self) { return Value(.blob, ArraySlice(data)) }
    if let text = decoded(String.self) { return Value(text: text) }
    return decoded(Bool.self).map(form.value) ?? verbatim
  }
}

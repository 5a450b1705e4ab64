/// What an envelope's `t` and associated data say of its plaintext, as in `int` or `text+pad`.
struct EnvelopeType: Equatable {
  /// In the order of their `position`.
  static let all = [false, true].flatMap { isPadded in ValueType.allCases.map { EnvelopeType($0, isPadded: isPadded) } }
  private static let spellings = all.map { (type: $0, name: Array($0.name.utf8)) }
  private static let plainCount = ValueType.allCases.count

  var value: ValueType
  var isPadded: Bool

  init(_ value: ValueType, isPadded: Bool = false) {
    self.value = value
    self.isPadded = isPadded
  }

  init?(name: some Collection<UInt8>) {
    guard let match = Self.spellings.first(where: { $0.name.elementsEqual(name) }) else { return nil }
    self = match.type
  }

  var name: String { isPadded ? value.name + "+pad" : value.name }

  var position: Int { Int(value.rawValue) - 1 + (isPadded ? Self.plainCount : 0) }
}

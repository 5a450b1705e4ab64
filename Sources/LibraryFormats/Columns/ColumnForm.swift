import FieldCrypto

/// What a column's values mean, and how its database spells them.
package struct ColumnForm: Sendable {
  package enum Kind: Sendable {
    case text, integer, float, decimal, boolean, date, datetime, json, bytes
    /// An array, a range, an address or the like, which each library reads in a way of its own, or not at all.
    case other
    /// The column held ciphertext as bytes, and so says nothing of the plaintext.
    case unknown
  }

  private static let otherPostgresTypes = [
    "time", "interval", "inet", "cidr", "macaddr", "bit", "\"bit", "point", "line", "lseg", "box", "path", "polygon",
    "circle",
  ]

  package let shape: ValueShape
  package let kind: Kind
  /// The type as it was declared, in lowercase.
  package let declared: String

  package init(_ shape: ValueShape, declared: String = "") {
    self.shape = shape
    self.declared = declared.lowercased()
    kind = Self.kind(of: shape, declared: self.declared)
  }

  private init() {
    shape = .text
    declared = ""
    kind = .unknown
  }

  package static let unknown = ColumnForm()

  private static func kind(of shape: ValueShape, declared: String) -> Kind {
    switch shape {
    case .int: .integer
    case .real: .float
    case .blob: .bytes
    case .json: .json
    case .decimal: .decimal
    case .boolean: .boolean
    case .timestamp, .timestampWithZone: .datetime
    case .textArray, .numberArray, .booleanArray, .money0, .money2, .money3: .other
    case .number: kind(ofSQLiteType: declared)
    case .text: declared == "date" ? .date : isOtherPostgresType(declared) ? .other : .text
    }
  }

  private static func isOtherPostgresType(_ declared: String) -> Bool {
    let name = declared.prefix { $0 != "(" && $0 != " " }
    return otherPostgresTypes.contains(String(name)) || name.hasSuffix("range") || name.hasSuffix("hstore")
  }

  /// SQLite takes any name for a type. These are the ones that frameworks give.
  private static func kind(ofSQLiteType declared: String) -> Kind {
    let kinds: KeyValuePairs<String, Kind> = [
      "bool": .boolean, "tinyint(1)": .boolean, "int": .integer, "real": .float, "floa": .float, "doub": .float,
      "dec": .decimal, "num": .decimal,
      "datetime": .datetime, "timestamp": .datetime, "date": .date, "time": .other, "json": .json,
    ]
    return kinds.first { declared.contains($0.key) }?.value ?? .text
  }

  /// The numbers in its declaration, as in `numeric(8,2)`.
  private var sizes: [Int] { declared.drop { $0 != "(" }.split { !$0.isNumber }.compactMap { Int($0) } }

  /// The digits that Postgres prints after the point.
  var scale: Int? { shape == .decimal && !sizes.isEmpty ? sizes.dropFirst().first ?? 0 : nil }

  /// False for a column that keeps a number as it was spelled.
  var fixesSpellingOfNumbers: Bool { scale != nil || shape == .real || shape == .number }

  /// What a column of this form makes of these bytes.
  func value(of bytes: [UInt8]) -> Value { Value(type(of: bytes), bytes[...]) }

  func value(of text: String) -> Value { value(of: Array(text.utf8)) }

  func value(of truth: Bool) -> Value {
    if shape == .boolean { return value(of: truth ? "t" : "f") }
    return value(of: truth ? "1" : "0")
  }

  func value(of number: DecimalText) -> Value {
    switch shape {
    case .real: return value(of: number.spelled(exponentFrom: declared == "real" ? 6 : 15, alwaysFraction: false))
    case .number where kind == .decimal && Int64(number.plain()) != nil: return value(of: number.plain())
    case .number: return value(of: Double(number.plain())?.description ?? number.plain())
    default: return value(of: number.plain(places: scale ?? 0))
    }
  }

  /// Postgres drops a fraction's last zeros. Rails and Django store six digits in SQLite, or none.
  func value(of time: TimeText) -> Value {
    let isPostgres = shape == .timestamp || shape == .timestampWithZone
    return value(of: time.spelled(places: isPostgres ? 0 : 6) + (shape == .timestampWithZone ? "+00" : ""))
  }

  package var mayBeRespelled: Bool { shape == .boolean || scale != nil || declared.hasPrefix("character(") }

  /// What the column would have stored for a value that was written after it had become text.
  package func respelled(_ value: Value) -> Value {
    if kind == .unknown { return self.value(of: Array(value.bytes)) }
    guard value.type == .text, let text = value.text else { return value }
    if shape == .boolean, let truth = ["true": true, "false": false][text] { return self.value(of: truth) }
    if let scale, let number = DecimalText(text), number.places <= scale { return self.value(of: number) }
    guard declared.hasPrefix("character("), let width = sizes.first else { return value }
    return Value(text: text + String(repeating: " ", count: max(0, width - text.unicodeScalars.count)))
  }

  private func type(of bytes: [UInt8]) -> ValueType {
    switch shape {
    case .int: return .int
    case .real: return .real
    case .blob: return .blob
    case .json, .textArray, .numberArray, .booleanArray: return .json
    case .number:
      let text = String(decoding: bytes.prefix(40), as: UTF8.self)
      if Int64(text)?.description == text { return .int }
      return Double(text)?.description == text ? .real : .text
    default: return kind == .unknown && !JSONString.isUTF8(bytes[...]) ? .blob : .text
    }
  }
}

extension Value {
  /// Nil unless it is UTF-8.
  var text: String? { String(validating: bytes, as: UTF8.self) }

  /// As either database spells a boolean.
  var truth: Bool? { text.flatMap { ["t": true, "1": true, "f": false, "0": false][$0] } }
}

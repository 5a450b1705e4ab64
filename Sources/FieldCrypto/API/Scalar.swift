#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// A Swift type that databases have a spelling of their own for. It writes one dialect's, and reads every dialect's.
protocol Scalar {
  /// Nil if the database cannot hold it.
  func plaintext(in dialect: DatabaseDialect) -> Value?

  /// Nil unless the bytes spell a value of this type.
  init?(plaintext: ArraySlice<UInt8>)
}

extension String: Scalar {
  func plaintext(in dialect: DatabaseDialect) -> Value? { Value(text: self) }

  /// Decoding repairs what is not UTF-8, which then differs. `init(validating:)` takes as long as the cipher.
  init?(plaintext: ArraySlice<UInt8>) {
    self.init(decoding: plaintext, as: UTF8.self)
    guard withUTF8({ plaintext.withUnsafeBytes(UnsafeRawBufferPointer($0).hasSameBytes) }) else { return nil }
  }
}

extension Data: Scalar {
  func plaintext(in dialect: DatabaseDialect) -> Value? { Value(.blob, ArraySlice(self)) }

  init?(plaintext: ArraySlice<UInt8>) { self.init(plaintext) }
}

extension UUID: Scalar {
  func plaintext(in dialect: DatabaseDialect) -> Value? {
    Value(text: dialect == .postgres ? uuidString.lowercased() : uuidString)
  }

  init?(plaintext: ArraySlice<UInt8>) { self.init(uuidString: plaintext.text) }
}

extension Bool: Scalar {
  func plaintext(in dialect: DatabaseDialect) -> Value? {
    dialect == .postgres ? Value(text: self ? "t" : "f") : (self ? 1 : 0).plaintext(in: dialect)
  }

  init?(plaintext: ArraySlice<UInt8>) {
    switch plaintext.text {
    case "t", "true", "1": self = true
    case "f", "false", "0": self = false
    default: return nil
    }
  }
}

extension Scalar where Self: FixedWidthInteger {
  /// Neither database has an integer of more than 64 bits.
  func plaintext(in dialect: DatabaseDialect) -> Value? {
    Value(Int64(exactly: self) == nil ? .text : .int, ArraySlice(String(self).utf8))
  }

  /// A real or a numeric whose fraction is all zeros is an integer too.
  init?(plaintext: ArraySlice<UInt8>) {
    let whole = plaintext.prefix { $0 != UInt8(ascii: ".") }
    guard plaintext.dropFirst(whole.count + 1).allSatisfy({ $0 == UInt8(ascii: "0") }) else { return nil }
    self.init(whole.text, radix: 10)
  }
}

extension Int: Scalar {}
extension Int8: Scalar {}
extension Int16: Scalar {}
extension Int32: Scalar {}
extension Int64: Scalar {}
extension UInt: Scalar {}
extension UInt8: Scalar {}
extension UInt16: Scalar {}
extension UInt32: Scalar {}
extension UInt64: Scalar {}

extension Scalar where Self: BinaryFloatingPoint & LosslessStringConvertible {
  /// SQLite has only doubles, and stores NaN as NULL.
  func plaintext(in dialect: DatabaseDialect) -> Value? {
    if dialect == .postgres { return Value(.real, ArraySlice(postgresText.utf8)) }
    return isNaN ? nil : Value(.real, ArraySlice(Double(self).description.utf8))
  }

  init?(plaintext: ArraySlice<UInt8>) {
    guard !plaintext.contains(0) else { return nil }
    self.init(plaintext.text)
  }

  /// Postgres prints no `.0`, and turns to an exponent sooner than Swift does.
  private var postgresText: String {
    if isNaN { return "NaN" }
    guard isFinite else { return self < 0 ? "-Infinity" : "Infinity" }
    let text = abs(self).description
    let sign = sign == .minus ? "-" : ""
    let whole = text.prefix { $0 != "." }
    if text.contains("e") { return sign + text }
    guard whole.count > (Self.self == Float.self ? 6 : 15) else {
      return sign + (text.hasSuffix(".0") ? String(whole) : text)
    }
    let fraction = String(text.dropFirst().filter(\.isNumber).reversed().drop { $0 == "0" }.reversed())
    let exponent = whole.count - 1
    return "\(sign)\(text.prefix(1))\(fraction.isEmpty ? "" : ".")\(fraction)e+\(exponent < 10 ? "0" : "")\(exponent)"
  }
}

extension Double: Scalar {}
extension Float: Scalar {}

extension Decimal: Scalar {
  func plaintext(in dialect: DatabaseDialect) -> Value? { Value(text: description) }

  /// `Decimal(string:)` stops at a stray character and rounds past 38 digits, both in silence.
  init?(plaintext: ArraySlice<UInt8>) {
    let text = plaintext.text
    if text == "NaN" {
      self = .nan
      return
    }
    guard text.utf8.allSatisfy("0123456789+-.eE".utf8.contains), Double(text) != nil,
      let number = Decimal(string: text), Self.significantDigits(number.description) == Self.significantDigits(text)
    else { return nil }
    self = number
  }

  private static func significantDigits(_ text: String) -> [Character] {
    let digits = text.prefix { $0 != "e" && $0 != "E" }.filter(\.isNumber)
    return digits.drop { $0 == "0" }.reversed().drop { $0 == "0" }.reversed()
  }
}

extension ArraySlice<UInt8> {
  fileprivate var text: String { String(decoding: self, as: UTF8.self) }
}

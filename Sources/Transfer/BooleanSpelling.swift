import FieldCrypto

/// How booleans have to be written for a column of another type than the one that they come from.
enum BooleanSpelling {
  /// `1` and `0`.
  case digits
  /// `t` and `f`, as Postgres prints them.
  case letters

  /// Nil if the values stay as they are.
  init?(from source: ValueShape, to target: ValueShape) {
    if source == .boolean && target != .boolean && target != .text {
      self = .digits
    } else if source != .boolean && target == .boolean {
      self = .letters
    } else {
      return nil
    }
  }

  /// Any value that is not a boolean in the other spelling stays as it is.
  func applied(to value: Value) -> Value {
    guard value.bytes.count == 1, let byte = value.bytes.first else { return value }
    switch (self, Unicode.Scalar(byte)) {
    case (.digits, "t"): return Value(.int, [UInt8(ascii: "1")])
    case (.digits, "f"): return Value(.int, [UInt8(ascii: "0")])
    case (.letters, "1"): return Value(text: "t")
    case (.letters, "0"): return Value(text: "f")
    default: return value
    }
  }
}

import CSQLite

extension Connection {
  /// A dump of SQLite 3.50 or later spells control characters with a function that earlier libraries lack.
  func defineUnistr() throws {
    guard sqlite3_libversion_number() < 3_050_000 else { return }
    try check(
      sqlite3_create_function(
        handle, "unistr", 1, SQLITE_UTF8, nil,
        { context, _, arguments in
          guard let argument = arguments?[0], let start = sqlite3_value_text(argument) else { return }
          let text = unescaping(UnsafeBufferPointer(start: start, count: Int(sqlite3_value_bytes(argument))))
          sqlite3_result_text(
            context, text.map { CChar(bitPattern: $0) } + [0], Int32(text.count), migrator_sqlite3_transient())
        }, nil, nil))
  }
}

/// Reads the two escapes that a dump writes: a doubled backslash, and `u` with four hex digits.
private func unescaping(_ escaped: UnsafeBufferPointer<UInt8>) -> [UInt8] {
  var (text, rest) = ([UInt8](), escaped[...])
  while let byte = rest.popFirst() {
    guard byte == UInt8(ascii: "\\"), let next = rest.popFirst() else {
      text.append(byte)
      continue
    }
    let number = next == UInt8(ascii: "u") ? UInt32(String(decoding: rest.prefix(4), as: UTF8.self), radix: 16) : nil
    guard let scalar = number.flatMap(Unicode.Scalar.init) else {
      text.append(next)
      continue
    }
    text += String(scalar).utf8
    rest = rest.dropFirst(4)
  }
  return text
}

import COpenSSL

/// Turns OpenSSL's return values into errors.
enum OpenSSLStatus {
  @inline(__always)
  static func check(_ status: Int32, _ operation: StaticString) throws {
    guard status == 1 else { throw failure(operation) }
  }

  /// Empties the thread's error queue, which libpq's TLS shares and would take for its own.
  static func failure(_ operation: StaticString) -> PrimitiveError {
    let reason = ERR_reason_error_string(ERR_get_error()).map { String(cString: $0) }
    ERR_clear_error()
    return .failure(library: "OpenSSL", operation: operation.description, reason: reason ?? "it gave no reason")
  }
}

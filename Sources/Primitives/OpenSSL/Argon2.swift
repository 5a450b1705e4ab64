import CArgon2

/// Argon2id, version 1.3 (RFC 9106).
package struct Argon2 {
  package static let isAvailable = true

  package var memoryKiB: Int
  package var passes: Int
  package var lanes: Int
  /// The RFC's two optional inputs. Its test vector has them; no stored format does.
  package var secret: [UInt8]
  package var associatedData: [UInt8]

  package init(memoryKiB: Int, passes: Int, lanes: Int, secret: [UInt8] = [], associatedData: [UInt8] = []) {
    self.secret = secret
    self.associatedData = associatedData
    self.memoryKiB = memoryKiB
    self.passes = passes
    self.lanes = lanes
  }

  package func derive(from password: [UInt8], salt: [UInt8], into output: UnsafeMutableRawBufferPointer) throws {
    // The library wants mutable pointers, so the inputs are lent from one copy.
    var inputs = Array([password, salt, secret, associatedData].joined())
    defer { inputs.wipe() }
    let status = inputs.withUnsafeMutableBufferPointer { inputs in
      var next = inputs.baseAddress
      func take(_ count: Int) -> (UnsafeMutablePointer<UInt8>?, UInt32) {
        defer { next = next?.advanced(by: count) }
        return (next, UInt32(clamping: count))
      }
      var context = argon2_context()
      (context.pwd, context.pwdlen) = take(password.count)
      (context.salt, context.saltlen) = take(salt.count)
      (context.secret, context.secretlen) = take(secret.count)
      (context.ad, context.adlen) = take(associatedData.count)
      context.out = output.bindMemory(to: UInt8.self).baseAddress
      context.outlen = UInt32(clamping: output.count)
      context.m_cost = UInt32(clamping: memoryKiB)
      context.t_cost = UInt32(clamping: passes)
      context.lanes = UInt32(clamping: lanes)
      context.threads = 1
      context.version = ARGON2_VERSION_13.rawValue
      return argon2id_ctx(&context)
    }
    guard status == ARGON2_OK.rawValue else {
      throw PrimitiveError.failure(
        library: "Argon2", operation: "derive a key", reason: String(cString: argon2_error_message(status)))
    }
  }
}

import CryptoKit

/// The system's cryptographic generator.
package enum RandomBytes {
  package static func draw(_ count: Int) throws -> [UInt8] {
    var bytes = [UInt8](repeating: 0, count: count)
    try bytes.withUnsafeMutableBytes(fill)
    return bytes
  }

  package static func fill(_ bytes: UnsafeMutableRawBufferPointer) throws {
    if bytes.isEmpty { return }
    SymmetricKey(size: SymmetricKeySize(bitCount: 8 * bytes.count)).withUnsafeBytes { bytes.copyMemory(from: $0) }
  }
}

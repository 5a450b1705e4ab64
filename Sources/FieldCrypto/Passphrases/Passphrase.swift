import Primitives

/// A secret that a person types, in Unicode's form NFC, so that it does not matter how a keyboard composed it.
/// Its bytes are wiped when it is released, and never printed.
package final class Passphrase: Sendable {
  /// Written only by the initializer.
  nonisolated(unsafe) private let secret: SecretBytes

  package init(_ text: String) {
    // The standard library's only normalizer outside full Foundation. It is underscored, but part of the stable ABI.
    var bytes = text._nfcCodeUnits
    defer { bytes.wipe() }
    secret = SecretBytes(count: bytes.count)
    secret.withBytes { $0.copyBytes(from: bytes) }
  }

  func withBytes<R>(_ body: ([UInt8]) throws -> R) rethrows -> R {
    var bytes = secret.withBytes { Array($0) }
    defer { bytes.wipe() }
    return try body(bytes)
  }
}

extension Passphrase: CustomReflectable {
  package var customMirror: Mirror { Mirror(self, children: [:]) }
}

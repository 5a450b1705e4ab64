import Primitives

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

// A row that an application has written by itself: an envelope with no `kid`, directly under the passphrase's key.
extension WrappedOwnerKey {
  private struct Parameters: Decodable {
    var m: Int?
    var t: Int?
    var p: Int?
    var iterations: Int?
  }

  var applicationsCosts: (name: PassphraseKDF.Name, costs: PassphraseKDF.Costs)? {
    guard let found = try? JSONDecoder().decode(Parameters.self, from: Data(kdfParams.utf8)) else { return nil }
    if kekKDF == "argon2id", found.m != nil {
      return (.argon2id, PassphraseKDF.Costs(memoryKiB: found.m, passes: found.t, lanes: found.p))
    }
    return kekKDF.hasPrefix("pbkdf2") && found.iterations != nil
      ? (.pbkdf2, PassphraseKDF.Costs(rounds: found.iterations)) : nil
  }

  /// The row does not say how its salt is spelled. The wrap's tag tells.
  func unwrapApplicationsOwn(using passphrase: Passphrase) throws -> EncryptionKey {
    guard let (name, costs) = applicationsCosts else { throw CryptoError.wrongWrappingKey }
    let digits = kdfSalt.utf8.dropFirst(kdfSalt.hasPrefix(#"\x"#) ? 2 : 0)
    let urlSafe = kdfSalt.replacing("+", with: "-").replacing("/", with: "_").replacing("=", with: "")
    let salts = [Hex.decode(ArraySlice(digits)), Base64URL.decode(Array(urlSafe.utf8)), Array(kdfSalt.utf8)]
    for case let salt? in salts where PassphraseKDF.saltSizes.contains(salt.count) {
      let key = try PassphraseKDF(name: name, salt: Hex.string(salt), costs: costs).key(from: passphrase)
      let format = try EnvelopeFormat(context: nil, bindsRow: false, keyring: KeySet(current: key))
      var bytes: [UInt8] = []
      defer { bytes.wipe() }
      guard case .sealed = try format.open(Value(text: wrappedDEK), in: RowContext(), into: &bytes) else { continue }
      return try bytes.count == EncryptionKey.size ? EncryptionKey(bytes: bytes) : EncryptionKey(parsing: bytes)
    }
    throw CryptoError.wrongWrappingKey
  }
}

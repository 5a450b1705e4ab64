import Primitives
import Testing

@testable import FieldCrypto

struct PassphraseTests {
  @Test func argon2idGivesTheTagOfRFC9106() throws {
    func run(of byte: UInt8, _ count: Int) -> [UInt8] { Array(repeating: byte, count: count) }
    let argon2 = Argon2(memoryKiB: 32, passes: 3, lanes: 4, secret: run(of: 3, 8), associatedData: run(of: 4, 12))
    let tag = try EncryptionKey { try argon2.derive(from: run(of: 1, 32), salt: run(of: 2, 16), into: $0) }
    #expect(tag.hex == "0d640df58d78766c08c037a34a8b53c9d01ef0452d75b65eb52520e96b01e659")
  }

  @Test(arguments: PassphraseKDF.Name.allCases)
  func compositionDoesNotMatterButTheSaltDoes(_ name: PassphraseKDF.Name) throws {
    let kdf = try PassphraseKDF(name)
    let key = try kdf.key(from: Passphrase("h\u{F6}rse \u{D55C}"))
    #expect(try kdf.key(from: Passphrase("ho\u{308}rse \u{1112}\u{1161}\u{11AB}")).id == key.id)
    #expect(try PassphraseKDF(name).key(from: Passphrase("h\u{F6}rse \u{D55C}")).id != key.id)
  }

  @Test func costsOutOfBoundsAreRefusedBeforeAnyWork() throws {
    let changes: [(PassphraseKDF.Name, WritableKeyPath<PassphraseKDF.Costs, Int?>)] = [
      (.argon2id, \.memoryKiB), (.argon2id, \.passes), (.argon2id, \.lanes), (.pbkdf2, \.rounds),
    ]
    for (name, cost) in changes {
      for value in [nil, -1, 0, 1 << 31, .max] {
        var kdf = try PassphraseKDF(name)
        kdf.costs[keyPath: cost] = value
        let error = #expect(throws: CryptoError.self) { try kdf.key(from: Passphrase("x")) }
        #expect(error?.description.contains("must be from") == true)
      }
    }
  }

  @Test func aRecoveryCodeIsReadHoweverItIsWritten() throws {
    let code = try RecoveryCode().grouped
    #expect(code.wholeMatch(of: /([0-9A-Z]{4}-){7}[0-9A-Z]{4}/) != nil)
    let spellings = [
      code.lowercased(), code.replacing("-", with: ""), " \(code.replacing("-", with: " \u{2013} "))\r\n",
      code.replacing("0", with: "o").replacing("1", with: "l"),
    ]
    for spelling in spellings { #expect(try RecoveryCode(parsing: spelling).grouped == code) }
  }

  @Test func everySlipOfOneCharacterIsATypo() throws {
    let code = Array("TN11-D9KZ-F1FW-DN9H-JQAJ-BVB3-XTDB-5ZVP".filter { $0 != "-" })
    _ = try RecoveryCode(parsing: String(code))
    for index in code.indices {
      for other in "0123456789ABCDEFGHJKMNPQRSTVWXYZ" where other != code[index] {
        var typed = code
        typed[index] = other
        #expect(throws: RecoveryCode.Fault.checksum) { try RecoveryCode(parsing: String(typed)) }
      }
    }
    #expect(throws: RecoveryCode.Fault.length(31)) { try RecoveryCode(parsing: String(code.dropLast())) }
    #expect(throws: RecoveryCode.Fault.strangeCharacter) { try RecoveryCode(parsing: String(code) + "é") }
  }
}

import Testing

@testable import FieldCrypto
@testable import LibraryFormats

/// The vectors are from the tests and guides of ankane/lockbox, rails/rails and 47ng/cloak.
struct LibraryFormatTests {
  private static let zeros = String(repeating: "0", count: 64)

  private func format(_ settings: LibrarySettings, _ shape: ValueShape = .text, secrets: String...) throws
    -> LibraryFormat
  {
    let key = try settings.key?.make(secrets) ?? EncryptionKey(parsing: Self.zeros.utf8)
    return try LibraryFormat(
      settings, form: ColumnForm(shape), at: ContainerPlace(table: "users", column: "license", key: key))
  }

  private func seal(_ value: Value, with format: LibraryFormat) throws -> Value {
    var stored: [UInt8] = []
    return Value(try format.seal(value, in: RowContext(), into: &stored), stored[...])
  }

  private func open(_ stored: Value, with format: LibraryFormat) throws -> Value? {
    var bytes: [UInt8] = []
    guard case .sealed(let type) = try format.open(stored, in: RowContext(), into: &bytes) else { return nil }
    return Value(type, bytes[...])
  }

  private func deterministic(_ digest: String) -> LibrarySettings {
    LibrarySettings(RailsFormat(), options: ["digest": digest], isDeterministic: true)
  }

  @Test func lockboxDerivesAndOpensAsTheGemDoes() throws {
    let zero = try EncryptionKey(parsing: Self.zeros.utf8)
    let key = try LockboxContainer.columnKey(from: zero, table: "users", column: "license")
    #expect(key.withBytes { Hex.string($0) } == "d96ffa3fe916b3a9b57d084f5781e95748333b877e32e6399e387d3d75b238a1")
    let stored = Value(text: "4nz8vb+KROTD6l9DvxanuOqn9OJWy7LpLDTKHHoM9Ll0lx+FAg==")
    guard case .opened(let bytes) = try LockboxContainer(columnKey: zero).open(stored) else {
      Issue.record("it did not open")
      return
    }
    #expect(bytes == Array("it works!".utf8))
  }

  @Test func deterministicRailsValuesMatchByteForByte() throws {
    let old = try format(deterministic("sha1"), secrets: "test deterministic key", "testing key derivation salt")
    let dune = #"{"p":"DIohhw==","h":{"iv":"wEPaDcJP3VNIxaiz","at":"X7+2xvvcu1k1if6Dy28Esw=="}}"#
    #expect(try seal(Value(text: "Dune"), with: old) == Value(text: dune))
    let new = try format(
      deterministic("sha256"), secrets: "uhtk2DYS80OweAPnMLtrV2FhYIXaceAy", "g7Q66StqUQDQk9SJ81sWbYZXgiRogBwS")
    let email = #"{"p":"8BAc8dGXqxksThLNmKmbWG8=","h":{"iv":"NgqthINGlvoN+fhP","at":"1uVTEDmQmPfpi1ULT9Nznw=="}}"#
    #expect(try seal(Value(text: "tolkien@email.com"), with: new) == Value(text: email))
    var ignored: [UInt8] = []
    #expect(try new.open(Value(text: dune), in: RowContext(), into: &ignored) == .foreign)
    #expect(try new.open(Value(text: String(email.prefix(40))), in: RowContext(), into: &ignored) == .damaged)
    #expect(try new.open(Value(text: #"{"p":"a paragraph"}"#), in: RowContext(), into: &ignored) == .plaintext)
  }

  @Test func aLongRailsValueIsDeflated() throws {
    let (rails, long) = (
      try format(deterministic("sha256"), secrets: "a", "b"), Value(text: String(repeating: "ab", count: 50_000))
    )
    let stored = try seal(long, with: rails)
    #expect(stored.bytes.count < 1000 && stored.bytes.contains(Array(#","c":true}"#.utf8)))
    #expect(try open(stored, with: rails) == long)
  }

  @Test(arguments: [
    ("F5wkSytfdVv4xvtN.8uNajc7ufhVmMFpDdzWgKMKhOY4ZR2OSv1DFjvnm", "Hello, World !"),
    ("9tZkprVBt4L7ZW_U.GDrlM3U_P0UnHf38HvOCgQ==", ""),
  ])
  func prismaOpensWhatCloakSealed(message: String, plaintext: String) throws {
    let prisma = try format(
      LibrarySettings(PrismaFormat()), secrets: "k1.aesgcm256.2itF7YmMYIP4b9NNtKMhIx2axGi6aI50RcwGBiFq-VA=")
    #expect(try open(Value(text: "v1.aesgcm256.710bb0e2." + message), with: prisma) == Value(text: plaintext))
    #expect(try seal(Value(text: plaintext), with: prisma).bytes.starts(with: "v1.aesgcm256.710bb0e2.".utf8))
  }

  /// The first of the specification's vectors, from paulmillr/nip44.
  @Test func nip44MatchesItsSpecification() throws {
    let peer = "c6047f9441ed7d6d3045406e95c07cd85c778e4b8cef3ca7abac09b95c709ee5"
    let settings = LibrarySettings(NIP44Format(), options: ["peer": peer])
    let key = try #require(try settings.key?.make([Self.zeros.dropLast() + "1"]))
    #expect(key.withBytes { Hex.string($0) } == "c41c775356fd92eadc63ff5a0dc1da211b268cbea22316767095b2871ea1412d")
    let payload =
      "AgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABee0G5VSK0/9YypIObAtDKfYEAjD35uVkHyB0F4DwrcNaCXlCWZKaArsGrY6M9wnuTMxWfp1RTN9Xga8no+kF5Vsb"
    #expect(
      try NIP44Container(conversationKey: key).seal([0x61], nonce: [UInt8](repeating: 0, count: 31) + [1])
        == Value(text: payload))
    #expect([32, 33, 257, 400, 1020, 65535].map(NIP44Container.paddedLength) == [32, 64, 320, 448, 1024, 65536])
    for secret in [Self.zeros, String(repeating: "f", count: 64), "nsec1"] {
      #expect(try settings.key?.make([secret]) == nil)
    }
  }

  @Test(
    arguments: FormatRegistry.all.flatMap { [LibrarySettings($0)] + LibrarySettings($0).alternatives.map(\.settings) })
  func noChangeOfAStoredValueOpens(_ settings: LibrarySettings) throws {
    let place = ContainerPlace(table: "users", column: "license", key: try EncryptionKey.generate())
    let format = try LibraryFormat(settings, form: ColumnForm(.text), at: place)
    let plaintext = Value(text: "a value that is longer than one block")
    let stored = try seal(plaintext, with: format)
    #expect(try open(stored, with: format) == plaintext)
    #expect(settings.format.resembles(stored))
    for index in stored.bytes.indices {
      var changed = stored
      changed.bytes[index] ^= 1
      // Base64 has bits to spare, and JSON members that a reader may pass over.
      #expect(try [nil, plaintext].contains(open(changed, with: format)))
      #expect(
        try open(Value(stored.type, stored.bytes[..<index]), with: format)?.bytes.isEmpty != false
          || index > stored.bytes.count - 3)
    }
  }

  @Test(arguments: [
    ("12.50", "12.5", "12.5"), ("100", "100.0", "100.0"), ("0.00001", "0.00001", "1.0e-05"),
    ("-1.5e+15", "-1500000000000000.0", "-1.5e+15"),
    ("0", "0.0", "0.0"), ("0.0001", "0.0001", "0.0001"),
  ])
  func numbersAreSpelledAsRubyDoes(text: String, decimal: String, float: String) throws {
    let number = try #require(DecimalText(text))
    #expect(number.plain(places: 1) == decimal)
    #expect(number.spelled(exponentFrom: 15, alwaysFraction: true) == float)
  }

  @Test func aTimeInAnotherZoneIsMovedToUTC() {
    #expect(TimeText("2024-01-01 00:30:05.250 +0130")?.spelled(places: 6) == "2023-12-31 23:00:05.250000")
  }

  @Test func aValueOfAnotherTypeThanItsColumnsIsNotSealed() throws {
    let text = try format(LibrarySettings(CryptoKitFormat()), .text)
    #expect(text.canSeal(Value(text: "1")) && !text.canSeal(Value(.int, [0x31])) && !text.canSeal(Value(.blob, [0x31])))
    let number = try format(LibrarySettings(CryptoKitFormat()), .number)
    for value in [Value(.int, ArraySlice("-7".utf8)), Value(.real, ArraySlice("7.0".utf8)), Value(text: "soon")] {
      #expect(try open(seal(value, with: number), with: number) == value)
    }
  }
}

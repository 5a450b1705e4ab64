import LibraryFormats
import Primitives

extension Migrator.Policy {
  /// How a field's values are stored: `format`, with the options that belong to it.
  ///
  /// A format that is not under the main key has one of its own, which comes from a migrator's `librarySecrets`.
  public struct Format: Sendable {
    /// What a CryptoKit application seals.
    public struct Encoding: Sendable {
      fileprivate let value: String

      /// The value's bytes.
      public static let raw = Encoding(value: "raw")
      /// The value as JSON.
      public static let json = Encoding(value: "json")
    }

    /// The type that a Lockbox model declares.
    public struct DeclaredType: Sendable {
      fileprivate let value: String

      /// `type: :string`, or none.
      public static let string = DeclaredType(value: "string")
      /// `type: :boolean`.
      public static let boolean = DeclaredType(value: "boolean")
      /// `type: :integer`.
      public static let integer = DeclaredType(value: "integer")
      /// `type: :float`.
      public static let float = DeclaredType(value: "float")
      /// `type: :decimal`.
      public static let decimal = DeclaredType(value: "decimal")
      /// `type: :json`.
      public static let json = DeclaredType(value: "json")
      /// `type: :date`.
      public static let date = DeclaredType(value: "date")
      /// `type: :datetime`.
      public static let datetime = DeclaredType(value: "datetime")
      /// `type: :binary`.
      public static let binary = DeclaredType(value: "binary")
    }

    /// The digest with which Rails derives its keys.
    public struct Digest: Sendable {
      fileprivate let value: String

      /// With the defaults of Rails 7.0 or later.
      public static let sha256 = Digest(value: "sha256")
      /// With earlier defaults.
      public static let sha1 = Digest(value: "sha1")
    }

    /// Nil for the envelope.
    private(set) var settings: LibrarySettings?

    /// Migrator's own, and the only one with `bind` and `paths`.
    public static let envelope = Format(settings: nil)
    /// That of prisma-field-encryption.
    public static let prisma = Format(settings: LibrarySettings(PrismaFormat()))

    /// Tink's AES-GCM, under a key that is derived from the main key.
    public static let tink = Format(settings: LibrarySettings(TinkFormat()))

    /// CryptoKit's sealed box: combined, or with its parts in JSON. `isBoolean` is `type: boolean`.
    public static func cryptokit(encoding: Encoding = .raw, inJSONContainer: Bool = false, isBoolean: Bool = false)
      -> Format
    {
      Format(
        CryptoKitFormat(),
        ["encoding": encoding.value, "container": inJSONContainer ? "json" : nil, "type": isBoolean ? "boolean" : nil])
    }

    /// That of the Lockbox gem. A column that is not text needs a `type`, and `padding: true` in a model is 16.
    public static func lockbox(type: DeclaredType? = nil, padding: Int? = nil) -> Format {
      var format = Format(LockboxFormat(), ["type": type?.value])
      format.settings?.pad = padding
      return format
    }

    /// That of Active Record Encryption. `keyReferences` is its `store_key_references`.
    public static func rails(
      digest: Digest, deterministic: Bool = false, downcase: Bool = false, keyReferences: Bool = false
    ) -> Format {
      var format = Format(RailsFormat(), ["digest": digest.value, "key_references": String(keyReferences)])
      format.settings?.isDeterministic = deterministic
      format.settings?.downcases = downcase
      return format
    }

    /// The Fernet token. `derivedByDjango` is `derive: django`, and `usesTimeZones` is `use_tz`.
    public static func fernet(derivedByDjango: Bool = false, usesTimeZones: Bool = true) -> Format {
      Format(FernetFormat(), ["derive": derivedByDjango ? "django" : nil, "use_tz": String(usesTimeZones)])
    }

    /// That of Laravel's `encrypted` cast, with AES-256-CBC or AES-256-GCM.
    public static func laravel(usesGCM: Bool = false) -> Format {
      Format(LaravelFormat(), ["cipher": usesGCM ? "aes-256-gcm" : nil])
    }

    /// Nostr's NIP-44. `peer` is a public key in hex, and by default one's own.
    public static func nip44(peer: String? = nil) -> Format { Format(NIP44Format(), ["peer": peer]) }

    /// `key_from`: the same format, with its key in these of the `librarySecrets`. The envelope has none.
    public func keyed(from variables: String...) -> Format {
      var format = self
      format.settings?.keyVariables = variables
      return format
    }
  }
}

extension Migrator.Policy.Format {
  fileprivate init(_ format: any FormatDescriptor, _ options: [String: String?]) {
    self.init(settings: LibrarySettings(format, options: options.compactMapValues(\.self)))
  }
}

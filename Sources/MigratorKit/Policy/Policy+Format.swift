import LibraryFormats
import Primitives

extension Migrator.Policy {
  /// How a field's values are stored: `format`, with the options that belong to it.
  ///
  /// Lockbox, Rails and Prisma have keys of their own, which come from a migrator's `librarySecrets`.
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

      /// With the defaults of Rails 7.1 or later.
      public static let sha256 = Digest(value: "sha256")
      /// With earlier defaults.
      public static let sha1 = Digest(value: "sha1")
    }

    /// Nil for the envelope.
    let settings: LibrarySettings?

    /// Migrator's own, and the only one with `bind` and `paths`.
    public static let envelope = Format(settings: nil)
    /// That of prisma-field-encryption.
    public static let prisma = Format(settings: LibrarySettings(PrismaFormat()))

    /// CryptoKit's combined sealed box.
    public static func cryptokit(encoding: Encoding = .raw) -> Format {
      Format(settings: LibrarySettings(CryptoKitFormat(), options: ["encoding": encoding.value]))
    }

    /// That of the Lockbox gem.
    public static func lockbox(type: DeclaredType = .string) -> Format {
      Format(settings: LibrarySettings(LockboxFormat(), options: ["type": type.value]))
    }

    /// That of Active Record Encryption.
    public static func rails(digest: Digest, deterministic: Bool = false, downcase: Bool = false) -> Format {
      Format(
        settings: LibrarySettings(
          RailsFormat(), options: ["digest": digest.value], isDeterministic: deterministic, downcases: downcase))
    }
  }
}

import LibraryFormats
import StoreAPI

/// What owns an application's schema. Each is known by the tables that it keeps for itself.
package enum Framework: String, CaseIterable, Encodable, Sendable {
  // The first that is present decides the format: Prisma may run on Supabase.
  case django, rails, prisma, laravel, supabase
  case coreData = "core_data"

  private static let supabaseSchemas = Vocabulary.set(
    "auth storage realtime _realtime vault pgsodium net graphql extensions supabase_functions supabase_migrations")
  private static let laravelTables = Vocabulary.set(
    "password_reset_tokens password_resets personal_access_tokens sessions jobs job_batches failed_jobs cache cache_locks"
  )

  package var title: String { self == .coreData ? "Core Data" : rawValue.prefix(1).uppercased() + rawValue.dropFirst() }

  func isPresent(in catalog: Catalog, describe: (TableName) throws -> TableCatalog) throws -> Bool {
    func has(_ name: String) -> Bool { catalog.names.contains { $0.name == name } }
    switch self {
    case .django: return has("django_migrations")
    case .rails: return has("ar_internal_metadata")
    case .prisma: return has("_prisma_migrations")
    case .laravel:
      return try catalog.names.contains { try $0.name == "migrations" && describe($0)[column: "batch"] != nil }
    case .supabase:
      let names = Set(catalog.names.map(\.qualified))
      return names.contains("supabase_migrations.schema_migrations")
        || names.isSuperset(of: ["auth.users", "auth.schema_migrations"])
    case .coreData: return catalog.hazards.contains { $0.code == .coreData }
    }
  }

  /// Whether the table only records the framework's own work, and so is not worth a look.
  func keepsBooks(in table: TableName) -> Bool {
    switch self {
    case .django: ["django_migrations", "django_content_type", "auth_permission"].contains(table.name)
    case .rails: ["schema_migrations", "ar_internal_metadata"].contains(table.name)
    case .prisma: table.name == "_prisma_migrations"
    case .laravel: table.name == "migrations"
    case .supabase: owns(table) && table.name.hasSuffix("migrations")
    case .coreData: ["Z_", "ACHANGE", "ATRANSACTION", "ANSCK"].contains(where: table.name.hasPrefix)
    }
  }

  /// Whether the framework's own code reads the table, where no line in a model can teach it to decrypt.
  func owns(_ table: TableName) -> Bool {
    switch self {
    case .django:
      ["auth_user", "auth_group", "authtoken_token", "django_session", "django_admin_log", "django_site"]
        .contains(table.name)
    case .rails: ["active_storage_", "action_text_", "action_mailbox_", "solid_"].contains(where: table.name.hasPrefix)
    case .laravel: Self.laravelTables.contains(table.name)
    case .supabase: table.schema.map(Self.supabaseSchemas.contains) == true
    case .prisma, .coreData: false
    }
  }

  /// What its applications read with no code of ours. Nil for the envelope.
  var format: LibrarySettings? {
    guard let format = FormatRegistry.format(named: rawValue) else { return nil }
    return LibrarySettings(format, options: self == .rails ? ["digest": "sha256"] : [:])
  }

  /// Whether a column that its models do not declare is harmless. The others call it drift, or drop it in a rebuild.
  var toleratesTwins: Bool { self == .laravel || self == .supabase }

  /// Django's fields declare their blind indexes themselves.
  var toleratesBlindIndexes: Bool { toleratesTwins || self == .django }

  /// What a reader of the policy should know first.
  package var advice: String {
    switch self {
    case .django: "Wrap each field with `encrypted`, from migrator_fields.django, and run makemigrations."
    case .rails:
      "The fields are in Active Record's own format. An application with the defaults of Rails 6.1 or earlier needs `digest: sha1`."
    case .prisma:
      "The fields are in prisma-field-encryption's format. Add its comments to the models, move any @unique to the hash, "
        + "and migrate with Prisma before the run."
    case .laravel:
      "The fields are in the format of the `encrypted` cast; in place of an `array` cast, use `encrypted:array`. "
        + "Searches and logins need a blind index, which examples/blind-index.php computes."
    case .supabase: "Put what `migrator plan --sql` prints in a migration of your own, and the schemas stay the same."
    case .coreData: "Open and seal each attribute with FieldCrypto, in its accessors."
    }
  }
}

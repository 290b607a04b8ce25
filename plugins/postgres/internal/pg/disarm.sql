DO $disarm$
DECLARE
    -- These need a superuser to install, yet only compute, or guard their own functions.
    harmless CONSTANT name[] := ARRAY[
        'address_standardizer', 'address_standardizer_data_us', 'amcheck', 'autoinc', 'bloom', 'dict_xsyn',
        'earthdistance', 'h3', 'h3_postgis', 'hll', 'hypopg', 'insert_username', 'intagg', 'ip4r', 'moddatetime',
        'pg_bigm', 'pg_buffercache', 'pg_freespacemap', 'pg_hashids', 'pg_jsonschema', 'pg_partman', 'pg_prewarm',
        'pg_uuidv7', 'pg_visibility', 'pgrouting', 'pgrowlocks', 'pgstattuple', 'pgtap',
        'postgis', 'postgis_sfcgal', 'postgis_tiger_geocoder', 'postgis_topology', 'prefix', 'rum', 'semver',
        'sslinfo', 'vector'];
    safe CONSTANT oid[] := ARRAY(
        SELECT e.oid FROM pg_extension e
        WHERE e.extname = ANY (harmless) OR EXISTS (
            SELECT FROM pg_available_extension_versions v WHERE v.name = e.extname AND v.version = e.extversion AND v.trusted));
    target text;
BEGIN
    FOR target IN
        SELECT p.oid::regprocedure
        FROM pg_proc p
        JOIN pg_language l ON l.oid = p.prolang
        LEFT JOIN pg_depend d ON d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype IN ('e', 'i')
        WHERE p.oid >= 16384 -- made after initdb
          AND CASE d.deptype
              WHEN 'e' THEN d.refobjid <> ALL (safe)
              WHEN 'i' THEN false -- a range's constructor
              ELSE NOT l.lanpltrusted AND p.prokind <> 'a' END
    LOOP
        EXECUTE format('REVOKE ALL ON ROUTINE %s FROM PUBLIC, greenroom_owner CASCADE', target);
    END LOOP;

    FOR target IN SELECT fdwname FROM pg_foreign_data_wrapper WHERE fdwhandler <> 0 LOOP
        EXECUTE format('ALTER FOREIGN DATA WRAPPER %I NO HANDLER', target);
    END LOOP;

    -- The tables that an extension keeps for its user's rows, such as spatial_ref_sys.
    FOR target IN SELECT unnest(extconfig)::regclass FROM pg_extension WHERE oid = ANY (safe) LOOP
        EXECUTE format('GRANT SELECT, UPDATE ON %s TO PUBLIC', target);
        IF (SELECT relkind <> 'S' FROM pg_class WHERE oid = target::regclass) THEN
            EXECUTE format('GRANT INSERT, DELETE ON %s TO PUBLIC', target);
        END IF;
    END LOOP;
END $disarm$

-- All that a script may ask of a superuser. They run in the script's own session, and so in its transaction.
DROP SCHEMA IF EXISTS greenroom_helper CASCADE; -- which a kill may have left
CREATE SCHEMA greenroom_helper;
GRANT USAGE ON SCHEMA greenroom_helper TO PUBLIC;

-- A role that can do nothing, for a policy or a later migration to name.
CREATE FUNCTION greenroom_helper.add_role(wanted name) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF wanted <> 'public' AND NOT EXISTS (SELECT FROM pg_roles WHERE rolname = wanted) THEN
        EXECUTE format('CREATE ROLE %I', wanted);
    END IF;
END $$;

CREATE FUNCTION greenroom_helper.set_replication_role(mode text) RETURNS text
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT set_config('session_replication_role', mode, false)
$$;

CREATE FUNCTION greenroom_helper.add_extension(wanted name, place name) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    fixed CONSTANT name := (SELECT schema FROM pg_available_extension_versions WHERE name = wanted LIMIT 1);
BEGIN
    -- The extension's own script runs as a superuser, and could be led to call such an object for one of its own.
    IF EXISTS (
        SELECT FROM pg_shdepend s
        WHERE s.dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
          AND s.refobjid = session_user::regrole AND s.deptype = 'o'
          AND (s.classid IN ('pg_proc'::regclass, 'pg_operator'::regclass)
               OR s.classid = 'pg_type'::regclass AND s.objid IN (SELECT oid FROM pg_type WHERE typtype = 'd')
               OR s.classid = 'pg_class'::regclass AND s.objid IN (SELECT oid FROM pg_class WHERE relkind = 'v' OR relname LIKE 'pg\_%')))
    THEN
        RAISE USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    EXECUTE format('CREATE EXTENSION IF NOT EXISTS %I SCHEMA %I CASCADE', wanted, coalesce(fixed, place, 'public'));
    EXECUTE :disarm;
END $$;

/**
 * The public attributes of Dagster's definition objects. Project code tells one kind from another with `hasattr`, so a
 * name that is not listed is missing, while one that is listed and not modelled is unknown.
 */
export const ATTRIBUTES: Readonly<Record<string, string>> = {
  AssetsDefinition: `asset_and_check_keys asset_deps auto_materialize_policies_by_key auto_observe_interval_minutes
    automation_conditions_by_key backfill_policy can_subset check_key check_keys check_specs
    check_specs_by_output_name code_versions_by_key coerce_to_checks_def computation dagster_internal_init
    dependency_keys descriptions_by_key entity_keys_by_output_name execution_type from_graph from_op get_asset_spec
    get_attributes_dict get_checks_targeting_keys get_io_manager_key_for_asset_key get_op_def_for_asset_key
    get_output_name_for_asset_check_key get_output_name_for_asset_key get_partition_mapping
    get_partition_mapping_for_dep get_resource_requirements get_spec_for_check_key get_upstream_input_keys
    group_names_by_key has_check_keys has_keys has_output_for_asset_key hook_defs infer_partition_mapping input_names
    input_names_by_node_key is_auto_created_stub is_executable is_external is_materializable is_observable is_subset
    key keys keys_by_input_name keys_by_output_name legacy_freshness_policies_by_key map_asset_specs metadata_by_key
    node_check_specs_by_output_name node_def node_keys_by_input_name node_keys_by_output_name op
    output_names_by_entity_key owners_by_key partitions_def required_resource_keys resource_defs specs specs_by_key
    subset_for tags_by_key to_source_asset to_source_assets unique_id with_attributes with_hooks with_resources`,
  AssetKey: `count from_coercible from_coercible_or_definition from_db_string from_escaped_user_string
    from_graphql_input from_user_string get_db_prefix has_prefix index parts path to_db_string to_escaped_user_string
    to_graphql_input to_python_identifier to_string to_user_string with_prefix`,
  SourceAsset: `auto_observe_interval_minutes automation_condition dagster_internal_init description execution_type
    get_io_manager_key get_resource_requirements group_name io_manager_def io_manager_key is_executable is_observable
    key legacy_freshness_policy metadata node_def observe_fn op op_tags partitions_def raw_metadata
    required_resource_keys resource_defs tags with_attributes with_resources`,
  AssetSpec: `auto_materialize_policy automation_condition code_version count dagster_internal_init deps description
    freshness_policy group_name index is_virtual key kinds legacy_freshness_policy merge_attributes metadata owners
    partition_mappings partitions_def replace_attributes skippable tags with_io_manager_key`,
  OpDefinition: `alias all_dagster_types all_input_output_types apply_config_mapping compute_fn config_field
    config_schema configured copy_for_configured dagster_internal_init default_value_for_input describe_node
    description get_config_field get_inputs_must_be_resolved_top_level get_op_handles get_op_output_handles
    get_output_annotation get_pending_invocation get_resource_requirements has_config_field has_input has_output
    input_def_named input_defs input_dict input_has_default input_supports_dynamic_output_dep ins is_from_decorator
    is_graph_job_op_node iterate_node_defs iterate_op_defs name node_type_str output_def_named output_defs output_dict
    outs pool pools positional_inputs required_resource_keys resolve_input_name_at_position
    resolve_input_to_destinations resolve_output_to_destinations resolve_output_to_origin
    resolve_output_to_origin_op_def retry_policy tag tags version with_hooks with_replaced_properties
    with_retry_policy`,
  GraphDefinition: `alias all_dagster_types all_input_output_types apply_config_mapping coerce_to_job composition_fn
    config_field config_mapping config_schema configured copy copy_for_configured dagster_type_named
    default_value_for_input dependencies dependency_structure describe_node description execute_in_process
    get_config_field get_input_mapping get_inputs_must_be_resolved_top_level get_node get_op_handles
    get_op_input_output_handle_pairs get_op_output_handles get_output_mapping get_pending_invocation
    get_resource_requirements has_config_field has_config_mapping has_dagster_type has_input has_node_named has_output
    input_assets input_def_named input_defs input_dict input_has_default input_mapping_for_pointer input_mappings
    input_supports_dynamic_output_dep is_graph_job_op_node is_subselected iterate_node_defs iterate_node_handles
    iterate_op_defs name node_defs node_dict node_named node_names node_type_str nodes nodes_in_topological_order
    output_def_named output_defs output_dict output_mappings parent_graph_def pools positional_inputs
    resolve_input_name_at_position resolve_input_to_destinations resolve_output_to_destinations
    resolve_output_to_origin resolve_output_to_origin_op_def tag tags to_job with_hooks with_retry_policy`,
  JobDefinition: `all_dagster_types all_node_defs as_ephemeral_job asset_check_selection asset_layer asset_selection
    asset_selection_data automation_condition backfill_policy config_mapping dagster_internal_init dagster_type_named
    dependencies dependency_structure describe_target description execute_in_process executor_def for_external_job
    get_all_hooks_for_handle get_config_schema_snapshot get_direct_input_value get_job_index get_job_snapshot
    get_job_snapshot_id get_node get_node_named get_op get_parent_job_snapshot get_partition_keys
    get_required_resource_defs get_retry_policy_for_handle get_run_config_for_partition_key get_subset
    get_tags_for_partition_key graph has_dagster_type has_direct_input_value has_node has_node_named
    has_separately_defined_run_tags has_specified_executor has_specified_loggers hook_defs input_values is_asset_job
    is_missing_required_resources is_subset loggers metadata name node_def_named nodes nodes_in_topological_order
    op_retry_policy op_selection op_selection_data owners partitioned_config partitions_def required_resource_keys
    resolved_op_selection resource_defs run_config run_config_schema run_request_for_partition run_tags tags
    top_level_node_defs validate_partition_key validate_resource_requirements_satisfied with_executor_def with_hooks
    with_logger_defs with_metadata with_top_level_resources`,
  UnresolvedAssetJobDefinition: `automation_condition config count description executor_def hooks index metadata name
    op_retry_policy owners partitions_def resolve run_request_for_partition run_tags selection tags with_metadata`,
  ScheduleDefinition: `cron_schedule dagster_internal_init default_status description environment_vars evaluate_tick
    execution_timezone has_anonymous_job has_job job job_name metadata name owners required_resource_keys tags target
    with_attributes with_updated_job`,
  UnresolvedPartitionedAssetScheduleDefinition: `count day_of_month day_of_week default_status description hour_of_day
    index job metadata minute_of_hour name owners resolve tags with_metadata`,
  SensorDefinition: `asset_selection dagster_internal_init default_status description evaluate_tick has_anonymous_job
    has_jobs job job_name jobs metadata minimum_interval_seconds name owners required_resource_keys
    resolve_run_requests sensor_type tags targets validate_backfill_requests with_attributes with_updated_job
    with_updated_jobs`,
  Definitions: `asset_checks assets component_tree count dig_for_warning executor get_asset_checks_def
    get_asset_value_loader get_assets_def get_implicit_global_asset_job_def get_job_def get_repository_def
    get_schedule_def get_sensor_def get_unresolved_schedule_def get_unresolved_sensor_def
    has_implicit_global_asset_job_def has_resolved_repository_def index jobs load_asset_value loggers map_asset_specs
    map_resolved_asset_specs merge merge_unbound_defs metadata permissive_map_resolved_asset_specs
    resolve_all_asset_keys resolve_all_asset_specs resolve_all_job_defs resolve_asset_graph resolve_assets_def
    resolve_implicit_global_asset_job_def resolve_implicit_job_def_def_for_assets resolve_job_def resolve_schedule_def
    resolve_sensor_def resources schedules sensors validate_loadable with_definition_metadata_update
    with_reconstruction_metadata with_resources`,
};

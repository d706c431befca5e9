# The released interface, written by record.py. Later code may only add to it.
functions:
  aws_alarm:
    create: name tags=None **
    delete: name
    dependents: name unenforced=False
    get: name
    list: names=None
    owned: stack
    ref: name attribute **
    set_tags: name tags=None remove=None
    update: name **
  aws_asg:
    activities: name
    attach: name load_balancers=None target_groups=None
    create: name load_balancers=None target_groups=None tags=None propagate_tags=True lifecycle_hooks=None
      **
    delete: name force=False
    dependents: name unenforced=False
    detach: name load_balancers=None target_groups=None
    get: name
    health: name
    list: names=None tags=None
    list_lifecycle_hooks: names
    list_notifications: names
    list_scaling_policies: names
    list_scheduled_actions: names
    owned: stack
    ref: name attribute **
    replace: name instances=None outdated=False batch_size=1 strategy='rolling' wait_for_highstate=False
    set_lifecycle_hooks: name lifecycle_hooks=None remove=None
    set_notifications: name notifications=None remove=None
    set_processes: name suspend=None resume=None
    set_scaling_policies: name scaling_policies=None remove=None
    set_scheduled_actions: name scheduled_actions=None remove=None
    set_tags: name tags=None remove=None propagate_tags=True
    update: name **
    wait: name past_failures=None wait_for_highstate=False
  aws_certificate:
    create: name domains key_algorithm=None tags=None
    delete: name
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    set_tags: name tags=None remove=None
    wait_issued: name
  aws_dhcp_options:
    associate: name vpc
    create: name tags=None **
    delete: name
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    set_tags: name tags=None remove=None
  aws_dns_record:
    create: name zone type values=None ttl=300 private_zone=None wait=True alias=None set_identifier=None
      weight=None failover=None latency_region=None geolocation=None health_check=None replaces=None
    delete: name zone=None type=None private_zone=None wait=True set_identifier=None
    dependents: name unenforced=False
    get: name zone=None type=None private_zone=None set_identifier=None
    get_zone: zone private_zone=None
    list: names=None zone=None private_zone=None
    owned: stack
    ref: name attribute **
  aws_dns_zone:
    create: name vpcs=None comment=None tags=None
    delete: name
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    set_comment: name comment
    set_tags: name tags=None remove=None
    set_vpcs: name vpcs
  aws_dynamodb_table:
    configure: name billing=None read_capacity=None write_capacity=None stream=None kms_key=None deletion_protection=None
    create: name hash_key range_key=None billing=None read_capacity=None write_capacity=None stream=None
      kms_key=None deletion_protection=None global_indexes=None local_indexes=None tags=None
    delete: name delete_data=False
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    set_indexes: name global_indexes
    set_recovery: name point_in_time_recovery
    set_tags: name tags=None remove=None
    set_ttl: name ttl
    wait: name
  aws_egress_only_gateway:
    create: name vpc tags=None
    delete: name vpc=None
    dependents: name unenforced=False
    get: name vpc=None
    list: names=None vpc=None tags=None
    owned: stack
    ref: name attribute **
    set_tags: name tags=None remove=None
  aws_elastic_ip:
    associate: name instance=None network_interface=None reassociate=False private_ip=None
    create: name tags=None
    delete: name
    dependents: name unenforced=False
    disassociate: name
    get: name
    list: names=None tags=None public_ip=None instance_id=None network_interface_id=None
    owned: stack
    ref: name attribute **
    set_tags: name tags=None remove=None
  aws_elb:
    attributes: name
    create: name listeners subnets=None zones=None security_groups=None scheme=None tags=None
    delete: name
    delete_policy: name policy
    dependents: name unenforced=False
    deregister: name instances
    get: name
    health: name
    list: names=None vpc=None tags=None details=None
    owned: stack
    policies: name
    put_policy: name policy
    ref: name attribute **
    register: name instances
    set_attributes: name attributes
    set_backend_policies: name instance_port policies
    set_health_check: name health_check
    set_listener_policies: name port policies
    set_listeners: name listeners=None remove=None
    set_security_groups: name security_groups
    set_subnets: name subnets
    set_tags: name tags=None remove=None
    set_zones: name zones
  aws_iam_policy:
    create: name document path=None description=None tags=None
    delete: name
    dependents: name unenforced=False
    document: name
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    set_document: name document
    set_tags: name tags=None remove=None
  aws_iam_role:
    account_id: ''
    attach_policy: name policy
    create: name trust_policy=None path=None description=None max_session_duration=None permissions_boundary=None
      tags=None instance_profile=False
    create_instance_profile: name
    delete: name
    delete_instance_profile: name
    delete_policy: name policy_name
    dependents: name unenforced=False
    detach_policy: name policy
    get: name
    list: names=None tags=None
    list_instance_profiles: names=None
    owned: stack
    put_policy: name policy_name document
    ref: name attribute **
    set_tags: name tags=None remove=None
    set_trust_policy: name document
    update: name description=None max_session_duration=None permissions_boundary=None
  aws_image:
    create: name instance description=None reboot=True wait=True tags=None
    delete: name
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    search: filters owners=None executable_by=None
    set_tags: name tags=None remove=None
    wait: name
  aws_instance:
    attributes: instance_id fields=None
    create: name count=1 tags=None wait=True **
    delete: name=None instance_ids=None wait=True
    dependents: name unenforced=False
    find_image: image
    get: name vpc=None
    list: names=None vpc=None subnet=None tags=None states=None
    list_volumes: names=None
    modify: name=None instance_ids=None allow_stop=False **
    modify_volume: name **
    owned: stack
    reboot: name=None instance_ids=None
    ref: name attribute **
    search: filters
    set_tags: name=None instance_ids=None tags=None remove=None
    start: name=None instance_ids=None wait=True
    stop: name=None instance_ids=None wait=True force=False
    wait: name=None instance_ids=None
  aws_internet_gateway:
    attach: name vpc
    create: name vpc=None tags=None
    delete: name vpc=None
    dependents: name unenforced=False
    detach: name
    get: name vpc=None
    list: names=None vpc=None tags=None
    owned: stack
    ref: name attribute **
    set_tags: name tags=None remove=None
  aws_key_pair:
    create: name public_key=None save_private_key=None key_type='ed25519' tags=None
    delete: name
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    set_tags: name tags=None remove=None
  aws_kms_key:
    create: name description=None usage=None spec=None multi_region=None tags=None
    delete: name delete_data=False recovery_days=30
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    restore: name
    set_alias: name alias
    set_description: name description=None
    set_enabled: name enabled
    set_policy: name policy
    set_rotation: name rotation
    set_tags: name tags=None remove=None
    snapshots: names
  aws_launch_config:
    create: name **
    delete: name
    dependents: name unenforced=False
    get: name
    list: names=None
    owned: stack
    ref: name attribute **
  aws_launch_template:
    add_version: name source_version=None **
    create: name tags=None **
    delete: name
    dependents: name unenforced=False
    get: name
    get_version: name version
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    set_default_version: name version=None
    set_tags: name tags=None remove=None
  aws_load_balancer:
    attributes: name
    create: name subnets security_groups=None type=None scheme=None ip_address_type=None tags=None
    delete: name
    delete_listener: name port
    dependents: name unenforced=False
    get: name
    list: names=None vpc=None tags=None details=None
    listeners: name rules=None certificates=None
    owned: stack
    ref: name attribute **
    set_attributes: name attributes
    set_ip_address_type: name ip_address_type=None
    set_listener: name listener
    set_security_groups: name security_groups=None
    set_subnets: name subnets=None
    set_tags: name tags=None remove=None
    wait_active: name
  aws_log_group:
    create: name kms_key=None tags=None
    delete: name delete_data=False
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    set_kms_key: name kms_key
    set_retention: name retention_days
    set_tags: name tags=None remove=None
  aws_nat_gateway:
    create: name subnet allocation_id=None connectivity='public' tags=None
    delete: name vpc=None
    dependents: name unenforced=False
    get: name vpc=None
    list: names=None vpc=None subnet=None tags=None
    owned: stack
    ref: name attribute **
    set_tags: name tags=None remove=None
    wait: name
  aws_network_interface:
    assign_ips: name addresses reassign=False
    attach: name instance device_index=1
    create: name subnet private_ip=None description=None security_groups=None tags=None
    delete: name vpc=None
    dependents: name unenforced=False
    detach: name force=False
    get: name vpc=None
    list: names=None vpc=None tags=None
    modify: name description=None security_groups=None source_dest_check=None
    owned: stack
    ref: name attribute **
    set_tags: name tags=None remove=None
    unassign_ips: name addresses
  aws_parameter:
    create: name value type=None description=None kms_key=None tier=None tags=None
    delete: name delete_data=False
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    put: name value=None type=None description=None kms_key=None tier=None
    ref: name attribute **
    set_tags: name tags=None remove=None
  aws_peering_connection:
    accept: name
    create: name vpc peer_vpc peer_owner=None peer_region=None tags=None
    delete: name
    dependents: name unenforced=False
    get: name
    list: names=None vpc=None tags=None
    owned: stack
    ref: name attribute **
    set_tags: name tags=None remove=None
    wait: name
  aws_rds_instance:
    create: name engine=None engine_version=None instance_class=None storage=None max_storage=None
      storage_type=None iops=None username=None password=None database=None port=None encrypted=None
      kms_key=None public=None subnet_group=None security_groups=None parameter_group=None option_group=None
      zone=None multi_az=None backup_retention_days=None backup_window=None maintenance_window=None
      auto_minor_upgrade=None copy_tags_to_snapshot=None deletion_protection=None license_model=None
      character_set=None monitoring_interval=None monitoring_role=None domain=None domain_role=None
      replica_of=None tags=None subnets=None parameters=None parameter_family=None
    delete: name delete_data=False final_snapshot=True
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    modify: name engine_version=None instance_class=None storage=None max_storage=None storage_type=None
      iops=None port=None public=None security_groups=None parameter_group=None option_group=None
      multi_az=None license_model=None backup_retention_days=None backup_window=None maintenance_window=None
      auto_minor_upgrade=None copy_tags_to_snapshot=None deletion_protection=None apply_immediately=None
      allow_major_upgrade=None
    owned: stack
    ref: name attribute **
    set_parameters: name parameters parameter_family=None
    set_subnets: name subnets
    set_tags: name tags=None remove=None
    wait: name
  aws_rds_parameter_group:
    create: name family description=None tags=None
    delete: name delete_data=False
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    set_parameters: name parameters apply_immediately=True
    set_tags: name tags=None remove=None
    values: name names=None
  aws_rds_subnet_group:
    create: name subnets description=None tags=None
    delete: name delete_data=False
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    modify: name subnets=None description=None
    owned: stack
    ref: name attribute **
    set_tags: name tags=None remove=None
  aws_resource:
    create: name type properties=None tags=None key=None
    delete: name type=None
    get: name type=None
    list: names=None type=None properties=None key=None
    owned: stack
    ref: name attribute **
    schema: type
    update: name properties=None tags=None remove=None
  aws_route_table:
    associate: name subnet
    create: name vpc tags=None
    delete: name vpc=None
    delete_route: name destination
    dependents: name unenforced=False
    disassociate: name subnet
    get: name vpc=None
    list: names=None vpc=None subnet=None tags=None
    owned: stack
    ref: name attribute **
    set_route: name destination=None **
    set_tags: name tags=None remove=None
  aws_s3_bucket:
    create: name tags=None
    delete: name delete_data=False
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    set_acl: name acl=None
    set_block_public_access: name block_public_access=None
    set_cors: name cors=None
    set_kms_key: name kms_key=None
    set_lifecycle: name lifecycle=None
    set_logging: name logging=None
    set_notifications: name notifications=None
    set_object_ownership: name object_ownership=None
    set_policy: name policy=None
    set_replication: name replication=None
    set_requester_pays: name requester_pays=None
    set_tags: name tags=None remove=None
    set_versioning: name versioning=None
    set_website: name website=None
    upload: name key source
  aws_secret:
    configure: name description=None kms_key=None
    create: name value=None description=None kms_key=None tags=None generate=None
    delete: name delete_data=False recovery_days=30
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    restore: name
    set_policy: name policy
    set_tags: name tags=None remove=None
    set_value: name value
  aws_security_group:
    authorize: name direction rules
    create: name vpc=None description=None tags=None
    delete: name vpc=None
    dependents: name unenforced=False
    get: name vpc=None
    list: names=None vpc=None tags=None
    owned: stack
    ref: name attribute **
    revoke: name direction rules
    set_tags: name tags=None remove=None
  aws_sns_topic:
    configure: name display_name=None content_based_deduplication=None encrypted=None kms_key=None
      policy=None
    create: name display_name=None content_based_deduplication=None encrypted=None kms_key=None tags=None
    delete: name delete_data=False
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    set_subscriptions: name subscriptions purge=True
    set_tags: name tags=None remove=None
  aws_sqs_queue:
    attributes: name
    configure: name visibility_timeout=None retention=None delay=None receive_wait=None max_message_size=None
      key_reuse_period=None content_based_deduplication=None encrypted=None deduplication_scope=None
      throughput_limit=None kms_key=None dead_letter_queue=None max_receive_count=None redrive_allow_policy=None
      policy=None
    create: name visibility_timeout=None retention=None delay=None receive_wait=None max_message_size=None
      content_based_deduplication=None deduplication_scope=None throughput_limit=None encrypted=None
      kms_key=None key_reuse_period=None dead_letter_queue=None max_receive_count=None redrive_allow_policy=None
      tags=None
    delete: name delete_data=False
    dependents: name unenforced=False
    get: name
    list: names=None tags=None
    owned: stack
    ref: name attribute **
    set_tags: name tags=None remove=None
  aws_subnet:
    add_ipv6: name block
    create: name vpc cidr_block zone=None tags=None
    delete: name vpc=None
    dependents: name unenforced=False
    get: name vpc=None
    list: names=None vpc=None tags=None
    owned: stack
    ref: name attribute **
    set_assign_ipv6: name enabled
    set_map_public_ip: name enabled
    set_tags: name tags=None remove=None
    zones: ''
  aws_target_group:
    attributes: name
    create: name tags=None **
    delete: name
    dependents: name unenforced=False
    get: name
    health: name
    list: names=None vpc=None tags=None details=None
    owned: stack
    ref: name attribute **
    set_attributes: name attributes
    set_health_check: name health_check
    set_tags: name tags=None remove=None
  aws_volume:
    attach: name instance device_name
    create: name zone size=None type=None iops=None throughput=None snapshot=None encrypted=None kms_key=None
      tags=None
    delete: name
    dependents: name unenforced=False
    detach: name force=False
    get: name
    list: names=None instance=None tags=None
    modify: name size=None type=None iops=None throughput=None
    owned: stack
    ref: name attribute **
    search: filters
    set_tags: name tags=None remove=None
    wait: name
  aws_vpc:
    attributes: vpc_id
    create: name cidr_block tenancy=None tags=None
    delete: name
    dependents: name unenforced=False
    get: name
    list: names=None is_default=None tags=None
    owned: stack
    ref: name attribute **
    set_dns: name dns_support=None dns_hostnames=None
    set_ipv6: name enabled
    set_tags: name tags=None remove=None
    share_tenancy: name
  aws_vpc_endpoint:
    create: name vpc service type=None route_tables=None subnets=None security_groups=None private_dns=None
      policy=None tags=None
    delete: name vpc=None
    dependents: name unenforced=False
    get: name vpc=None
    list: names=None vpc=None tags=None
    modify: name route_tables=None subnets=None security_groups=None private_dns=None policy=None
    owned: stack
    ref: name attribute **
    set_tags: name tags=None remove=None
    wait: name
  aws_waiter:
    check: service waiter params=None
    list: service
    wait: service waiter params=None
  boto_asg:
    exists: name region=None key=None keyid=None profile=None
    get_instances: name lifecycle_state='InService' health_status='Healthy' attribute='private_ip_address'
      attributes=None region=None key=None keyid=None profile=None
    get_scaling_policy_arn: as_group scaling_policy_name region=None key=None keyid=None profile=None
  boto_ec2:
    exists: instance_id=None name=None tags=None region=None key=None keyid=None profile=None in_states=None
      filters=None
    find_images: ami_name=None executable_by=None owners=None image_ids=None tags=None region=None
      key=None keyid=None profile=None return_objs=False
    find_instances: instance_id=None name=None tags=None region=None key=None keyid=None profile=None
      return_objs=False in_states=None filters=None
    get_attribute: attribute instance_name=None instance_id=None region=None key=None keyid=None profile=None
      filters=None
    get_eip_address_info: addresses=None allocation_ids=None region=None key=None keyid=None profile=None
    get_id: name=None tags=None region=None key=None keyid=None profile=None in_states=None filters=None
    get_tags: instance_id=None keyid=None key=None profile=None region=None
    get_zones: region=None key=None keyid=None profile=None
  boto_elb:
    exists: name region=None key=None keyid=None profile=None
    get_elb_config: name region=None key=None keyid=None profile=None
  boto_iam:
    get_account_id: region=None key=None keyid=None profile=None
  boto_rds:
    exists: name tags=None region=None key=None keyid=None profile=None
    get_endpoint: name tags=None region=None key=None keyid=None profile=None
  boto_route53:
    describe_hosted_zones: zone_id=None domain_name=None region=None key=None keyid=None profile=None
    list_all_zones_by_id: region=None key=None keyid=None profile=None
    list_all_zones_by_name: region=None key=None keyid=None profile=None
    zone_exists: zone region=None key=None keyid=None profile=None
  boto_s3_bucket:
    exists: Bucket region=None key=None keyid=None profile=None
    list: region=None key=None keyid=None profile=None
    put_policy: Bucket Policy region=None key=None keyid=None profile=None
  boto_secgroup:
    convert_to_group_ids: groups vpc_id=None vpc_name=None region=None key=None keyid=None profile=None
    exists: name=None region=None key=None keyid=None profile=None vpc_id=None vpc_name=None group_id=None
    get_config: name=None group_id=None region=None key=None keyid=None profile=None vpc_id=None vpc_name=None
    get_group_id: name vpc_id=None vpc_name=None region=None key=None keyid=None profile=None
  boto_sns:
    exists: name region=None key=None keyid=None profile=None
    get_arn: name region=None key=None keyid=None profile=None
  boto_sqs:
    exists: name region=None key=None keyid=None profile=None
    get_attributes: name region=None key=None keyid=None profile=None
  boto_vpc:
    describe: vpc_id=None vpc_name=None region=None key=None keyid=None profile=None
    describe_route_tables: route_table_id=None route_table_name=None vpc_id=None tags=None region=None
      key=None keyid=None profile=None
    describe_subnet: subnet_id=None subnet_name=None region=None key=None keyid=None profile=None
    describe_subnets: subnet_ids=None subnet_names=None vpc_id=None cidr=None region=None key=None
      keyid=None profile=None
    describe_vpcs: vpc_id=None name=None cidr=None tags=None region=None key=None keyid=None profile=None
    exists: vpc_id=None name=None cidr=None tags=None region=None key=None keyid=None profile=None
    get_id: name=None cidr=None tags=None region=None key=None keyid=None profile=None
    get_resource_id: resource name=None resource_id=None region=None key=None keyid=None profile=None
    get_subnet_association: subnets region=None key=None keyid=None profile=None
    subnet_exists: subnet_id=None name=None subnet_name=None cidr=None tags=None zones=None region=None
      key=None keyid=None profile=None
  clc_server:
    add_public_ip: name=None group=None server_ids=None ports=None protocol='tcp'
    create: name count=1 wait=True counted=False replaces=None **
    delete: name=None group=None server_ids=None wait=True
    dependents: name unenforced=False
    get: name group=None
    get_group: name
    get_network: network_id
    get_policy: kind policy server_ids=None
    get_public_ports: name=None group=None server_ids=None
    list: names=None group=None
    owned: stack
    ref: name attribute **
    resize: name=None group=None server_ids=None cpu=None memory=None
    set_custom_fields: name=None group=None server_ids=None custom_fields=None
    set_description: name=None group=None server_ids=None description=None
    set_policy: name=None group=None server_ids=None policy=None kind='alert'
    set_public_ports: name=None group=None server_ids=None ports=None protocol='tcp'
    start: name=None group=None server_ids=None
    stop: name=None group=None server_ids=None
  gcp_tpu:
    create: name wait=True **
    delete: name
    dependents: name unenforced=False
    get: name
    list: names=None
    owned: stack
    ref: name attribute **
    reimage: name tensorflow_version
    start: name
    stop: name
    update: name **
keywords:
  aws_alarm:
    create, update:
      ? ''
      : actions_enabled alarm_actions comparison datapoints_to_alarm description dimensions evaluation_periods
        insufficient_data_actions metric namespace ok_actions period statistic threshold treat_missing_data
        unit
  aws_asg:
    create, update:
      ? ''
      : capacity_rebalance cooldown desired_capacity health_check_grace_period health_check_type launch_config
        launch_template launch_template_version max_size min_size mixed_instances_policy placement_group
        subnets termination_policies vpc zones
      mixed_instances_policy: instance_types on_demand_base on_demand_percentage on_demand_strategy
        spot_max_price spot_strategy
      mixed_instances_policy.instance_types[]: type weight
  aws_dhcp_options:
    create:
      ? ''
      : dns_servers domain_name netbios_node_type netbios_servers ntp_servers
  aws_instance:
    create, modify:
      ? ''
      : assign_public_ip client_token context ebs_optimized image instance_profile instance_type kernel
        key_name metadata_options minion monitoring network_interfaces placement_group private_ip
        ramdisk security_groups shutdown_behavior source_dest_check spot subnet tag_volumes template
        tenancy termination_protection user_data volumes vpc zone
      image: architecture name owner
      metadata_options: http_endpoint http_protocol_ipv6 http_put_response_hop_limit http_tokens instance_metadata_tags
      minion: config grains installer master master_key version
      spot: enabled interruption max_price
      volumes[]: delete_on_termination device_name encrypted ephemeral iops kms_key no_device size
        snapshot throughput type
      minion.installer: sha256 url
  aws_launch_config:
    create:
      ? ''
      : assign_public_ip context ebs_optimized image instance_profile instance_type kernel key_name
        metadata_options minion monitoring placement_group ramdisk security_groups spot template tenancy
        user_data volumes vpc
      image: architecture name owner
      metadata_options: http_endpoint http_protocol_ipv6 http_put_response_hop_limit http_tokens instance_metadata_tags
      minion: config grains installer master master_key version
      spot: enabled interruption max_price
      volumes[]: delete_on_termination device_name encrypted ephemeral iops kms_key no_device size
        snapshot throughput type
      minion.installer: sha256 url
  aws_launch_template:
    add_version, create:
      ? ''
      : assign_public_ip context ebs_optimized image instance_profile instance_tags instance_type
        kernel key_name metadata_options minion monitoring placement_group ramdisk resolve_image_at_launch
        security_groups shutdown_behavior spot template tenancy user_data volumes vpc
      image: architecture name owner
      metadata_options: http_endpoint http_protocol_ipv6 http_put_response_hop_limit http_tokens instance_metadata_tags
      minion: config grains installer master master_key version
      spot: enabled interruption max_price
      volumes[]: delete_on_termination device_name encrypted ephemeral iops kms_key no_device size
        snapshot throughput type
      minion.installer: sha256 url
  aws_route_table:
    set_route:
      ? ''
      : carrier_gateway core_network destination egress_only_gateway instance internet_gateway local_gateway
        nat_gateway network_interface peering_connection transit_gateway vpc_endpoint vpn_gateway
  aws_target_group:
    create:
      ? ''
      : health_check port protocol protocol_version target_type vpc
      health_check: enabled healthy_threshold interval matcher path port protocol timeout unhealthy_threshold
  clc_server:
    create:
      ? ''
      : add_public_ip additional_disks alert_policy_id alert_policy_name anti_affinity_policy_id anti_affinity_policy_name
        configuration_id cpu cpu_autoscale_policy_id custom_fields description group ip_address managed_os
        memory network_id os_type packages password primary_dns public_ip_ports public_ip_protocol
        secondary_dns source_server_password storage_type template ttl type
      additional_disks[]: path size type
      packages[]: id parameters
  gcp_tpu:
    create:
      ? ''
      : accelerator_type cidr_block data_disks description external_ips labels metadata network network_tags
        preemptible purge_labels purge_metadata queued runtime_version service_account spot subnetwork
        tensorflow_version
      data_disks[]: mode source_disk
      service_account: email scopes
states:
  aws_alarm:
    absent, present:
      ? ''
      : actions_enabled adopt alarm_actions comparison datapoints_to_alarm delete_data description
        dimensions evaluation_periods insufficient_data_actions metric name namespace ok_actions period
        profile protect purge_tags region renamed_from replace stack statistic tags threshold timeout
        treat_missing_data unit
  aws_asg:
    absent, present:
      ? ''
      : adopt capacity_rebalance cooldown delete_data desired_capacity force health_check_grace_period
        health_check_type launch_config launch_template launch_template_version lifecycle_hooks load_balancers
        max_size min_size mixed_instances_policy name notifications placement_group profile propagate_tags
        protect purge purge_tags region renamed_from replace replace_batch_size replace_instances
        replace_outdated replace_strategy scaling_policies scheduled_actions stack subnets suspended_processes
        tags target_groups termination_policies timeout vpc wait wait_for_highstate zones
      lifecycle_hooks[]: default_result heartbeat_timeout metadata name role target transition
      mixed_instances_policy: instance_types on_demand_base on_demand_percentage on_demand_strategy
        spot_max_price spot_strategy
      notifications[]: topic types
      scaling_policies[]: adjustment_type cooldown custom_metric disable_scale_in enabled metric metric_aggregation
        min_adjustment_step name resource_label scaling_adjustment steps target_value warmup
      scheduled_actions[]: desired_capacity end_time max_size min_size name recurrence start_time
        time_zone
      mixed_instances_policy.instance_types[]: type weight
      scaling_policies[].steps[]: adjustment lower upper
  aws_certificate:
    absent, present:
      ? ''
      : adopt delete_data domains key_algorithm name profile protect purge_tags region renamed_from
        replace stack tags timeout validation_zone wait
  aws_dhcp_options:
    absent, present:
      ? ''
      : adopt delete_data dns_servers domain_name name netbios_node_type netbios_servers ntp_servers
        profile protect purge_tags region renamed_from replace stack tags timeout vpc
  aws_dns_record:
    absent, present:
      ? ''
      : adopt alias delete_data failover geolocation health_check latency_region name private_zone
        profile protect region renamed_from replace set_identifier stack timeout ttl type values wait
        weight zone
      alias: dns_name elb evaluate_health load_balancer zone_id
  aws_dns_zone:
    absent, present:
      ? ''
      : adopt comment delete_data name private profile protect purge_tags region renamed_from replace
        stack tags timeout vpcs
  aws_dynamodb_table:
    absent, present:
      ? ''
      : adopt billing delete_data deletion_protection global_indexes hash_key kms_key local_indexes
        name point_in_time_recovery profile protect purge_tags range_key read_capacity region renamed_from
        replace stack stream tags timeout ttl write_capacity
      global_indexes[]: hash_key name projection range_key read_capacity write_capacity
      local_indexes[]: hash_key name projection range_key read_capacity write_capacity
  aws_egress_only_gateway:
    absent, present:
      ? ''
      : adopt delete_data name profile protect purge_tags region renamed_from replace stack tags timeout
        vpc
  aws_elastic_ip:
    absent, present:
      ? ''
      : adopt delete_data detach instance name network_interface private_ip profile protect purge_tags
        region renamed_from replace stack tags timeout
  aws_elb:
    absent, present:
      ? ''
      : adopt attributes backends delete_data health_check instances listeners name policies profile
        protect purge purge_tags region renamed_from replace scheme security_groups stack subnets
        tags timeout vpc zones
      attributes: access_log access_log_bucket access_log_interval access_log_prefix connection_draining
        cross_zone draining_timeout idle_timeout
      backends[]: instance_port policies
      health_check: healthy_threshold interval target timeout unhealthy_threshold
      listeners[]: certificate instance_port instance_protocol policies port protocol
      policies[]: attributes name type
  aws_iam_policy:
    absent:
      ? ''
      : adopt delete_data description document name path profile protect purge_tags region renamed_from
        replace stack tags timeout
    present:
      ? ''
      : adopt delete_data description document name path profile protect purge_tags region renamed_from
        replace stack tags timeout
      document: Id Statement Version
  aws_iam_role:
    absent:
      ? ''
      : adopt delete_data description instance_profile managed_policies max_session_duration name
        path permissions_boundary policies profile protect purge purge_tags region renamed_from replace
        stack tags timeout trust_policy
    present:
      ? ''
      : adopt delete_data description instance_profile managed_policies max_session_duration name
        path permissions_boundary policies profile protect purge purge_tags region renamed_from replace
        stack tags timeout trust_policy
      policies.*: Id Statement Version
      trust_policy: Id Statement Version
  aws_image:
    absent, present:
      ? ''
      : adopt delete_data description instance name profile protect purge_tags reboot region renamed_from
        replace stack tags timeout wait
  aws_instance:
    absent, present, running, stopped:
      ? ''
      : adopt allow_stop assign_public_ip client_token context count_tags delete_data ebs_optimized
        exact_count image instance_ids instance_profile instance_type kernel key_name metadata_options
        minion monitoring name network_interfaces placement_group private_ip profile protect purge_tags
        ramdisk region renamed_from replace replace_batch_size security_groups shutdown_behavior source_dest_check
        spot stack subnet tag_volumes tags template tenancy termination_protection timeout user_data
        volumes vpc wait zone
      image: architecture name owner
      metadata_options: http_endpoint http_protocol_ipv6 http_put_response_hop_limit http_tokens instance_metadata_tags
      minion: config grains installer master master_key version
      spot: enabled interruption max_price
      volumes[]: delete_on_termination device_name encrypted ephemeral iops kms_key no_device size
        snapshot throughput type
      minion.installer: sha256 url
  aws_internet_gateway:
    absent, present:
      ? ''
      : adopt delete_data name profile protect purge_tags region renamed_from replace stack tags timeout
        vpc
  aws_key_pair:
    absent, present:
      ? ''
      : adopt delete_data key_type name profile protect public_key purge_tags region renamed_from
        replace save_private_key stack tags timeout
  aws_kms_key:
    absent, present:
      ? ''
      : adopt delete_data description enabled multi_region name policy profile protect purge_tags
        recovery_days region renamed_from replace rotation spec stack tags timeout usage
      policy: Id Statement Version
  aws_launch_config:
    absent, present:
      ? ''
      : adopt assign_public_ip context delete_data ebs_optimized image instance_profile instance_type
        kernel key_name metadata_options minion monitoring name placement_group profile protect ramdisk
        region renamed_from replace security_groups spot stack template tenancy timeout user_data
        volumes vpc
      image: architecture name owner
      metadata_options: http_endpoint http_protocol_ipv6 http_put_response_hop_limit http_tokens instance_metadata_tags
      minion: config grains installer master master_key version
      spot: enabled interruption max_price
      volumes[]: delete_on_termination device_name encrypted ephemeral iops kms_key no_device size
        snapshot throughput type
      minion.installer: sha256 url
  aws_launch_template:
    absent, present:
      ? ''
      : adopt assign_public_ip context default_version delete_data ebs_optimized image instance_profile
        instance_tags instance_type kernel key_name metadata_options minion monitoring name placement_group
        profile protect purge_tags ramdisk region renamed_from replace resolve_image_at_launch security_groups
        shutdown_behavior spot stack tags template tenancy timeout user_data volumes vpc
      image: architecture name owner
      metadata_options: http_endpoint http_protocol_ipv6 http_put_response_hop_limit http_tokens instance_metadata_tags
      minion: config grains installer master master_key version
      spot: enabled interruption max_price
      volumes[]: delete_on_termination device_name encrypted ephemeral iops kms_key no_device size
        snapshot throughput type
      minion.installer: sha256 url
  aws_load_balancer:
    absent, present:
      ? ''
      : adopt attributes delete_data ip_address_type listeners name profile protect purge_tags region
        renamed_from replace scheme security_groups stack subnets tags timeout type vpc
      listeners[]: certificate extra_certificates port protocol redirect respond rules ssl_policy
        stickiness target_group target_groups
      listeners[].redirect: host path port protocol query status
      listeners[].respond: body content_type status
      listeners[].rules[]: headers hosts methods paths query redirect respond source_ips stickiness
        target_group target_groups
      listeners[].target_groups[]: name weight
      listeners[].rules[].redirect: host path port protocol query status
      listeners[].rules[].respond: body content_type status
      listeners[].rules[].target_groups[]: name weight
  aws_log_group:
    absent, present:
      ? ''
      : adopt delete_data kms_key name profile protect purge_tags region renamed_from replace retention_days
        stack tags timeout
  aws_nat_gateway:
    absent, present:
      ? ''
      : adopt allocation_id connectivity delete_data name profile protect purge_tags region renamed_from
        replace stack subnet tags timeout vpc
  aws_network_interface:
    absent, present:
      ? ''
      : adopt delete_data description detach device_index instance name private_ip profile protect
        purge purge_tags reassign region renamed_from replace secondary_ips security_groups source_dest_check
        stack subnet tags timeout vpc
  aws_parameter:
    absent, present:
      ? ''
      : adopt delete_data description kms_key name profile protect purge_tags region renamed_from
        replace stack tags tier timeout type value value_pillar
  aws_peering_connection:
    absent, present:
      ? ''
      : accept adopt delete_data name peer_owner peer_region peer_vpc profile protect purge_tags region
        renamed_from replace stack tags timeout vpc
  aws_rds_instance:
    absent, present:
      ? ''
      : adopt allow_major_upgrade apply_immediately auto_minor_upgrade backup_retention_days backup_window
        character_set copy_tags_to_snapshot database delete_data deletion_protection domain domain_role
        encrypted engine engine_version final_snapshot instance_class iops kms_key license_model maintenance_window
        max_storage monitoring_interval monitoring_role multi_az name option_group parameter_family
        parameter_group parameters password password_pillar port profile protect public purge_tags
        region renamed_from replace replica_of security_groups stack storage storage_type subnet_group
        subnets tags timeout username zone
  aws_rds_parameter_group:
    absent, present:
      ? ''
      : adopt apply_immediately delete_data description family name parameters profile protect purge_tags
        region renamed_from replace stack tags timeout
  aws_rds_subnet_group:
    absent, present:
      ? ''
      : adopt delete_data description name profile protect purge_tags region renamed_from replace
        stack subnets tags timeout
  aws_resource:
    absent, present:
      ? ''
      : adopt delete_data key name profile properties protect purge_tags region renamed_from replace
        stack tags timeout type
  aws_route_table:
    absent, present:
      ? ''
      : adopt delete_data name profile protect purge purge_tags region renamed_from replace routes
        stack subnets tags timeout vpc
      routes[]: carrier_gateway core_network destination egress_only_gateway instance internet_gateway
        local_gateway nat_gateway network_interface peering_connection transit_gateway vpc_endpoint
        vpn_gateway
  aws_s3_bucket:
    absent, present:
      ? ''
      : acl adopt block_public_access cors delete_data kms_key lifecycle logging name notifications
        object_ownership policy profile protect purge_tags region renamed_from replace replication
        requester_pays stack tags timeout versioning website
      policy: Id Statement Version
  aws_secret:
    absent, present:
      ? ''
      : adopt delete_data description generate kms_key name policy profile protect purge_tags recovery_days
        region renamed_from replace stack tags timeout value value_pillar
      policy: Id Statement Version
  aws_security_group:
    absent, present:
      ? ''
      : adopt delete_data description egress ingress max_rules name profile protect purge purge_tags
        region renamed_from replace stack tags timeout vpc
      egress[]: cidr description group icmp_code icmp_type ports prefix_list protocol
      ingress[]: cidr description group icmp_code icmp_type ports prefix_list protocol
  aws_sns_topic:
    absent, present:
      ? ''
      : adopt content_based_deduplication delete_data display_name encrypted kms_key name policy profile
        protect purge purge_tags region renamed_from replace stack subscriptions tags timeout
      policy: Id Statement Version
      subscriptions[]: endpoint filter protocol queue raw
  aws_sqs_queue:
    absent, present:
      ? ''
      : adopt content_based_deduplication dead_letter_queue deduplication_scope delay delete_data
        encrypted key_reuse_period kms_key max_message_size max_receive_count name policy profile
        protect purge_tags receive_wait redrive_allow_policy region renamed_from replace retention
        stack tags throughput_limit timeout visibility_timeout
      policy: Id Statement Version
  aws_subnet:
    absent, present:
      ? ''
      : adopt assign_ipv6 cidr_block delete_data ipv6_cidr_block map_public_ip name profile protect
        purge_tags region renamed_from replace route_table stack tags timeout vpc zone
  aws_target_group:
    absent, present:
      ? ''
      : adopt attributes delete_data deregistration_delay health_check name port profile protect protocol
        protocol_version purge_tags region renamed_from replace stack tags target_type timeout vpc
      health_check: enabled healthy_threshold interval matcher path port protocol timeout unhealthy_threshold
  aws_volume:
    absent, present:
      ? ''
      : adopt delete_data detach device_name encrypted instance iops kms_key name profile protect
        purge_tags region renamed_from replace size snapshot stack tags throughput timeout type zone
  aws_vpc:
    absent, present:
      ? ''
      : adopt cidr_block delete_data dns_hostnames dns_support ipv6 name profile protect purge_tags
        region renamed_from replace stack tags tenancy timeout
  aws_vpc_endpoint:
    absent, present:
      ? ''
      : adopt delete_data name policy private_dns profile protect purge_tags region renamed_from replace
        route_tables security_groups service stack subnets tags timeout type vpc
      policy: Id Statement Version
  aws_waiter:
    satisfied:
      ? ''
      : adopt delete_data name params profile protect region renamed_from replace service stack timeout
        waiter
  boto3_route53:
    hosted_zone_absent:
      ? ''
      : name PrivateZone VPCs key keyid profile region timeout
      VPCs[]: VPCId VPCName VPCRegion
    hosted_zone_present:
      ? ''
      : CallerReference Comment name PrivateZone VPCs key keyid profile region timeout
      VPCs[]: VPCId VPCName VPCRegion
    rr_absent:
      ? ''
      : DomainName HostedZoneId name PrivateZone SetIdentifier Type key keyid profile region timeout
    rr_present:
      ? ''
      : AliasTarget DomainName Failover GeoLocation HealthCheckId HostedZoneId name PrivateZone region
        ResourceRecords SetIdentifier TTL TrafficPolicyInstanceId Type Weight key keyid profile timeout
      AliasTarget: DNSName EvaluateTargetHealth HostedZoneId
  boto_asg:
    absent:
      ? ''
      : alarms alarms_from_pillar availability_zones force key keyid name profile region remove_lc
        subnet_names timeout vpc_zone_identifier
      alarms.*: attributes name
      alarms.*.attributes: alarm_actions comparison description dimensions evaluation_periods insufficient_data_actions
        metric namespace ok_actions period statistic threshold unit
    present:
      ? ''
      : alarms alarms_from_pillar availability_zones default_cooldown desired_capacity health_check_period
        health_check_type key keyid launch_config launch_config_name load_balancers max_size min_size
        name notification_arn notification_arn_from_pillar notification_types notification_types_from_pillar
        placement_group profile region scaling_policies scaling_policies_from_pillar scheduled_actions
        scheduled_actions_from_pillar subnet_names suspended_processes tags termination_policies termination_policies_from_pillar
        timeout vpc_zone_identifier
      tags[]: key propagate_at_launch value
  boto_cloudwatch_alarm:
    absent:
      ? ''
      : key keyid name profile region timeout
    present:
      ? ''
      : attributes key keyid name profile region timeout
      attributes: alarm_actions comparison description dimensions evaluation_periods insufficient_data_actions
        metric namespace ok_actions period statistic threshold unit
  boto_cloudwatch_event:
    absent:
      ? ''
      : name key keyid profile region timeout
    present:
      ? ''
      : Description EventPattern name RoleArn ScheduleExpression State Targets key keyid profile region
        timeout
      Targets[]: Arn Id Input InputPath RoleArn
  boto_dynamodb:
    absent:
      ? ''
      : alarms alarms_from_pillar key keyid name profile region table_name timeout
    present:
      ? ''
      : alarms alarms_from_pillar backup_configs_from_pillars global_indexes hash_key hash_key_data_type
        key keyid local_indexes name profile range_key range_key_data_type read_capacity_units region
        table_name timeout write_capacity_units
      alarms.*: attributes name
      global_indexes[]: hash_key hash_key_data_type includes keys_only name range_key range_key_data_type
        read_capacity_units write_capacity_units
      local_indexes[]: hash_key hash_key_data_type includes keys_only name range_key range_key_data_type
        read_capacity_units write_capacity_units
      alarms.*.attributes: alarm_actions comparison description dimensions evaluation_periods insufficient_data_actions
        metric namespace ok_actions period statistic threshold unit
      global_indexes[].hash_key[]: hash_key hash_key_data_type includes keys_only name range_key range_key_data_type
        read_capacity_units write_capacity_units
      global_indexes[].hash_key_data_type[]: hash_key hash_key_data_type includes keys_only name range_key
        range_key_data_type read_capacity_units write_capacity_units
      global_indexes[].includes[]: hash_key hash_key_data_type includes keys_only name range_key range_key_data_type
        read_capacity_units write_capacity_units
      global_indexes[].keys_only[]: hash_key hash_key_data_type includes keys_only name range_key
        range_key_data_type read_capacity_units write_capacity_units
      global_indexes[].range_key[]: hash_key hash_key_data_type includes keys_only name range_key
        range_key_data_type read_capacity_units write_capacity_units
      global_indexes[].range_key_data_type[]: hash_key hash_key_data_type includes keys_only name
        range_key range_key_data_type read_capacity_units write_capacity_units
      global_indexes[].read_capacity_units[]: hash_key hash_key_data_type includes keys_only name
        range_key range_key_data_type read_capacity_units write_capacity_units
      global_indexes[].write_capacity_units[]: hash_key hash_key_data_type includes keys_only name
        range_key range_key_data_type read_capacity_units write_capacity_units
      local_indexes[].hash_key[]: hash_key hash_key_data_type includes keys_only name range_key range_key_data_type
        read_capacity_units write_capacity_units
      local_indexes[].hash_key_data_type[]: hash_key hash_key_data_type includes keys_only name range_key
        range_key_data_type read_capacity_units write_capacity_units
      local_indexes[].includes[]: hash_key hash_key_data_type includes keys_only name range_key range_key_data_type
        read_capacity_units write_capacity_units
      local_indexes[].keys_only[]: hash_key hash_key_data_type includes keys_only name range_key range_key_data_type
        read_capacity_units write_capacity_units
      local_indexes[].range_key[]: hash_key hash_key_data_type includes keys_only name range_key range_key_data_type
        read_capacity_units write_capacity_units
      local_indexes[].range_key_data_type[]: hash_key hash_key_data_type includes keys_only name range_key
        range_key_data_type read_capacity_units write_capacity_units
      local_indexes[].read_capacity_units[]: hash_key hash_key_data_type includes keys_only name range_key
        range_key_data_type read_capacity_units write_capacity_units
      local_indexes[].write_capacity_units[]: hash_key hash_key_data_type includes keys_only name
        range_key range_key_data_type read_capacity_units write_capacity_units
  boto_ec2:
    eni_absent:
      ? ''
      : arecords key keyid name profile region release_eip timeout
      arecords[]: key keyid name private_zone profile provider public region split_dns ttl wait_for_sync
        zone
    eni_present:
      ? ''
      : allocate_eip arecords description groups key keyid name private_ip_address profile region
        source_dest_check subnet_id subnet_name timeout
      arecords[]: key keyid name private_zone profile provider public region split_dns ttl wait_for_sync
        zone
    instance_absent:
      ? ''
      : filters instance_id instance_name key keyid name profile region release_eip timeout
    instance_present:
      ? ''
      : additional_info allocate_eip allocation_id attributes block_device_map client_token disable_api_termination
        ebs_optimized image_id image_name instance_id instance_initiated_shutdown_behavior instance_name
        instance_profile_arn instance_profile_name instance_type kernel_id key key_name keyid monitoring_enabled
        name network_interface_id network_interface_name network_interfaces placement placement_group
        private_ip_address profile public_ip ramdisk_id region security_group_ids security_group_names
        security_groups subnet_id subnet_name tags target_state tenancy timeout user_data vpc_id vpc_name
      attributes: disableApiTermination ebsOptimized groupSet instanceInitiatedShutdownBehavior instanceType
        kernel ramdisk sourceDestCheck userData
      network_interfaces[]: associate_public_ip_address delete_on_termination description device_index
        groups network_interface_id private_ip_address private_ip_addresses secondary_private_ip_address_count
        subnet_id
      network_interfaces[].private_ip_addresses[]: primary private_ip_address
    key_absent:
      ? ''
      : key keyid name profile region timeout
    key_present:
      ? ''
      : key keyid name profile region save_private timeout upload_public
    private_ips_absent:
      ? ''
      : key keyid name network_interface_id network_interface_name private_ip_addresses profile region
        timeout
    private_ips_present:
      ? ''
      : allow_reassignment key keyid name network_interface_id network_interface_name private_ip_addresses
        profile region timeout
    snapshot_created:
      ? ''
      : ami_name description instance_name key keyid name no_reboot profile region timeout wait_timeout_seconds
        wait_until_available
    volume_absent:
      ? ''
      : device instance_id instance_name key keyid name profile region timeout volume_id volume_name
    volume_present:
      ? ''
      : device encrypted instance_id instance_name iops key keyid kms_key_id name profile region size
        snapshot_id timeout volume_id volume_name volume_type
    volumes_tagged:
      ? ''
      : authoritative key keyid name profile region tag_maps timeout
      tag_maps[]: filters in_states tags
  boto_elb:
    absent:
      ? ''
      : alarms alarms_from_pillar cnames key keyid name profile region timeout
      alarms.*: attributes name
      cnames[]: key keyid name private_zone profile provider region split_dns ttl wait_for_sync zone
      alarms.*.attributes: alarm_actions comparison description dimensions evaluation_periods insufficient_data_actions
        metric namespace ok_actions period statistic threshold unit
    present:
      ? ''
      : alarms alarms_from_pillar attributes attributes_from_pillar availability_zones backends cnames
        health_check instance_ids instance_names key keyid listeners name policies policies_from_pillar
        profile region scheme security_groups subnet_names subnets tags timeout wait_for_sync
      backends[]: instance_port policies
      cnames[]: key keyid name private_zone profile provider region split_dns ttl wait_for_sync zone
      health_check: healthy_threshold interval target timeout unhealthy_threshold
      listeners[]: certificate elb_port elb_protocol instance_port instance_protocol policies policies_from_pillar
    register_instances:
      ? ''
      : instances key keyid name profile region timeout
  boto_iam:
    policy_absent:
      ? ''
      : key keyid name profile region timeout
    policy_present:
      ? ''
      : description key keyid name path policy_document profile region timeout
      policy_document: Id Statement Version
  boto_iam_role:
    absent:
      ? ''
      : key keyid name profile region timeout
    present:
      ? ''
      : create_instance_profile delete_policies key keyid managed_policies name path policies policies_from_pillars
        policy_document policy_document_from_pillars profile region timeout
      policies.*: Id Statement Version
      policy_document: Id Statement Version
  boto_kms:
    key_absent:
      ? ''
      : key keyid name profile region timeout
    key_present:
      ? ''
      : description enabled grants key key_rotation key_usage keyid manage_grants name policy profile
        region timeout
      policy: Id Statement Version
  boto_lambda:
    function_absent:
      ? ''
      : FunctionName ZipFile key keyid name profile region timeout
    function_present:
      ? ''
      : Description Environment FunctionName Handler MemorySize Permissions Role RoleRetries Runtime
        S3Bucket S3Key S3ObjectVersion timeout VpcConfig ZipFile key keyid name profile region
      Environment: Variables
      Permissions.*: Action Principal Qualifier SourceAccount SourceArn
      VpcConfig: SecurityGroupIds SecurityGroupNames SubnetIds SubnetNames
  boto_lc:
    absent:
      ? ''
      : key keyid name profile region security_groups timeout vpc_id vpc_name
    present:
      ? ''
      : associate_public_ip_address block_device_mappings cloud_init delete_on_termination ebs_optimized
        image_id image_name instance_monitoring instance_profile_name instance_type kernel_id key
        key_name keyid name profile ramdisk_id region security_groups spot_price timeout user_data
        vpc_id vpc_name
      cloud_init: boothooks cloud_config scripts
  boto_rds:
    absent:
      ? ''
      : final_db_snapshot_identifier final_snapshot key keyid name profile region skip_final_snapshot
        tags timeout wait_for_deletion
    parameter_absent, subnet_group_absent:
      ? ''
      : key keyid name profile region tags timeout
    parameter_present:
      ? ''
      : apply_method db_parameter_group_family description key keyid name parameters profile region
        tags timeout
    present:
      ? ''
      : allocated_storage auto_minor_version_upgrade availability_zone backup_retention_period character_set_name
        copy_tags_to_snapshot db_cluster_identifier db_instance_class db_name db_parameter_group_name
        db_security_groups db_subnet_group_name domain domain_iam_role_name engine engine_version
        iops key keyid kms_keyid license_model master_user_password master_username monitoring_interval
        monitoring_role_arn multi_az name option_group_name port preferred_backup_window preferred_maintenance_window
        profile promotion_tier publicly_accessible region storage_encrypted storage_type tags tde_credential_arn
        tde_credential_password timeout vpc_security_group_ids vpc_security_groups wait_status
    replica_present:
      ? ''
      : auto_minor_version_upgrade availability_zone db_instance_class db_parameter_group_name iops
        key keyid name option_group_name port profile publicly_accessible region source tags timeout
    subnet_group_present:
      ? ''
      : description key keyid name profile region subnet_ids subnet_names tags timeout
  boto_route53:
    absent, rr_absent:
      ? ''
      : identifier key keyid name private_zone profile record_type region split_dns timeout wait_for_sync
        zone
    hosted_zone_absent:
      ? ''
      : domain_name key keyid name private_zone profile region timeout vpc_id vpc_name vpc_region
    hosted_zone_present:
      ? ''
      : caller_ref comment domain_name key keyid name private_zone profile region timeout vpc_id vpc_name
        vpc_region
    present, rr_present:
      ? ''
      : identifier key keyid name private_zone profile record_type region split_dns timeout ttl value
        wait_for_sync zone
  boto_s3_bucket:
    absent:
      ? ''
      : Bucket Force LocationConstraint key keyid name profile region timeout
    present:
      ? ''
      : ACL Bucket CORSRules LifecycleConfiguration LocationConstraint Logging NotificationConfiguration
        Policy Replication RequestPayment Tagging Versioning Website key keyid name profile region
        timeout
      Policy: Id Statement Version
      RequestPayment: Payer
      Versioning: MFA MFADelete Status
    put_policy:
      ? ''
      : Bucket LocationConstraint Policy key keyid name profile region timeout
      Policy: Id Statement Version
  boto_secgroup:
    absent:
      ? ''
      : key keyid name profile region timeout vpc_id vpc_name
    present:
      ? ''
      : delete_egress_rules delete_ingress_rules description key keyid name profile region rules rules_egress
        tags timeout vpc_id vpc_name
      rules[]: cidr_ip from_port ip_protocol source_group_group_id source_group_name source_group_name_vpc
        source_group_owner_id to_port
      rules_egress[]: cidr_ip from_port ip_protocol source_group_group_id source_group_name source_group_name_vpc
        source_group_owner_id to_port
  boto_sns:
    absent:
      ? ''
      : key keyid name profile region timeout unsubscribe
    present:
      ? ''
      : key keyid name profile region subscriptions timeout
      subscriptions[]: endpoint protocol
  boto_sqs:
    absent:
      ? ''
      : key keyid name profile region timeout
    present:
      ? ''
      : attributes key keyid name profile region timeout
      attributes: ContentBasedDeduplication DeduplicationScope DelaySeconds FifoQueue FifoThroughputLimit
        KmsDataKeyReusePeriodSeconds KmsMasterKeyId MaximumMessageSize MessageRetentionPeriod Policy
        ReceiveMessageWaitTimeSeconds RedriveAllowPolicy RedrivePolicy SqsManagedSseEnabled VisibilityTimeout
      attributes.Policy: Id Statement Version
      attributes.RedrivePolicy: deadLetterTargetArn maxReceiveCount
  boto_vpc:
    absent:
      ? ''
      : key keyid name profile region tags timeout
    accept_vpc_peering_connection, delete_vpc_peering_connection, vpc_peering_connection_absent:
      ? ''
      : conn_id conn_name key keyid name profile region timeout
    dhcp_options_absent:
      ? ''
      : dhcp_options_id key keyid name profile region timeout
    dhcp_options_present:
      ? ''
      : dhcp_options_id domain_name domain_name_servers key keyid name netbios_name_servers netbios_node_type
        ntp_servers profile region tags timeout vpc_id vpc_name
    internet_gateway_absent:
      ? ''
      : detach key keyid name profile region timeout
    internet_gateway_present:
      ? ''
      : key keyid name profile region tags timeout vpc_id vpc_name
    nat_gateway_absent:
      ? ''
      : key keyid name profile region subnet_id subnet_name timeout wait_for_delete_retries
    nat_gateway_present:
      ? ''
      : allocation_id key keyid name profile region subnet_id subnet_name timeout
    present:
      ? ''
      : cidr_block dns_hostnames dns_support instance_tenancy key keyid name profile region tags timeout
    request_vpc_peering_connection, vpc_peering_connection_present:
      ? ''
      : conn_name key keyid name peer_owner_id peer_region peer_vpc_id peer_vpc_name profile region
        requester_vpc_id requester_vpc_name timeout
    route_table_absent:
      ? ''
      : key keyid name profile region timeout
    route_table_present:
      ? ''
      : key keyid name profile region routes subnet_ids subnet_names tags timeout vpc_id vpc_name
      routes[]: destination_cidr_block gateway_id instance_id instance_name interface_id interface_name
        internet_gateway_name nat_gateway_id nat_gateway_subnet_id nat_gateway_subnet_name vpc_peering_connection_id
        vpc_peering_connection_name
    subnet_absent:
      ? ''
      : key keyid name profile region subnet_id timeout
    subnet_present:
      ? ''
      : auto_assign_public_ipv4 availability_zone cidr_block key keyid name profile region route_table_id
        route_table_name tags timeout vpc_id vpc_name
  clc_server:
    absent, present, running, started, stopped:
      ? ''
      : add_public_ip additional_disks adopt alert_policy_id alert_policy_name alias allow_stop anti_affinity_policy_id
        anti_affinity_policy_name configuration_id count_group cpu cpu_autoscale_policy_id custom_fields
        delete_data description exact_count group ip_address location managed_os memory name network_id
        os_type packages password primary_dns profile protect public_ip_ports public_ip_protocol renamed_from
        replace replace_batch_size secondary_dns server_ids source_server_password stack storage_type
        template timeout ttl type wait
      additional_disks[]: path size type
      packages[]: id parameters
  gcp_tpu:
    absent, present, running, stopped:
      ? ''
      : accelerator_type adopt api_version auth_kind cidr_block data_disks delete_data description
        external_ips labels metadata name network network_tags preemptible profile project protect
        purge_labels purge_metadata queued renamed_from replace runtime_version scopes service_account
        service_account_contents service_account_email service_account_file spot stack subnetwork
        tensorflow_version timeout wait zone
      data_disks[]: mode source_disk
      service_account: email scopes
profiles:
  aws_vpc:
    profile: access_key allowed_accounts aws_profile consistency_window default_tags endpoint_url
      lock lock_term lock_wait read_timeout region request_rate retry_delay retry_growth retry_tries
      role_arn secret_key session_token stack verify
  clc_server:
    profile: alias allowed_accounts consistency_window default_tags endpoint_url location lock lock_term
      lock_wait password request_timeout retry_delay retry_growth retry_tries stack token username
      verify
  gcp_tpu:
    profile: allowed_accounts api_version auth_kind consistency_window default_tags endpoint_url lock
      lock_term lock_wait project request_timeout retry_delay retry_growth retry_tries scopes service_account_contents
      service_account_email service_account_file stack verify zone
returns:
  aws_alarm:
    planned, created: action changes changes.comparison changes.comparison.new changes.comparison.old
      changes.dimensions changes.dimensions.new changes.dimensions.old changes.metric changes.metric.new
      changes.metric.old changes.name changes.name.new changes.name.old changes.namespace changes.namespace.new
      changes.namespace.old changes.period changes.period.new changes.period.old changes.statistic
      changes.statistic.new changes.statistic.old changes.threshold changes.threshold.new changes.threshold.old
      comment name resource result
    unchanged, failed: action changes comment name resource result
    get: actions_enabled alarm_actions arn comparison datapoints_to_alarm description dimensions dimensions.AutoScalingGroupName
      evaluation_periods id insufficient_data_actions marks metric name namespace ok_actions period
      state statistic tags threshold treat_missing_data unit
    list, created resource, unchanged resource: actions_enabled alarm_actions arn comparison datapoints_to_alarm
      description dimensions dimensions.AutoScalingGroupName evaluation_periods id insufficient_data_actions
      metric name namespace ok_actions period state statistic threshold treat_missing_data unit
    deleted: action changes changes.name changes.name.new changes.name.old comment name removed removed[].id
      removed[].kind removed[].name resource result
  aws_asg:
    planned, created: action changes changes.launch_template changes.launch_template.new changes.launch_template.old
      changes.launch_template_version changes.launch_template_version.new changes.launch_template_version.old
      changes.max_size changes.max_size.new changes.max_size.old changes.min_size changes.min_size.new
      changes.min_size.old changes.name changes.name.new changes.name.old changes.subnets changes.subnets.new
      changes.subnets.old changes.tags changes.tags.new changes.tags.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: arn capacity_rebalance cooldown desired_capacity
      health_check_grace_period health_check_type id instances instances[].id instances[].instance_type
      instances[].launch_config instances[].launch_template instances[].launch_template_id instances[].launch_template_version
      instances[].protected instances[].state instances[].weight instances[].zone launch_config launch_template
      launch_template_id launch_template_ids launch_template_version lifecycle_hooks load_balancers
      marks marks.token max_size min_size mixed_instances mixed_instances_policy name notifications
      placement_group propagate_tags roll scaling_policies scaling_policy_arns scheduled_actions state
      subnet_ids suspended_processes tags tags.team target_group_arns termination_policies token zones
    deleted: action changes changes.instances changes.instances.new changes.instances.old changes.name
      changes.name.new changes.name.old comment name removed removed[].id removed[].kind removed[].name
      resource result
  aws_dhcp_options:
    planned, created: action changes changes.domain_name changes.domain_name.new changes.domain_name.old
      changes.name changes.name.new changes.name.old changes.vpc changes.vpc.new changes.vpc.old comment
      name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: dns_servers domain_name id marks marks.token
      name netbios_node_type netbios_servers ntp_servers tags tags.Name token
    deleted: action changes changes.id changes.id.new changes.id.old changes.name changes.name.new
      changes.name.old comment name removed removed[].id removed[].kind removed[].name resource result
  aws_dns_record:
    planned, created: action changes changes.name changes.name.new changes.name.old changes.type changes.type.new
      changes.type.old changes.values changes.values.new changes.values.old comment name resource
      result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: alias alias_zone_id evaluate_health failover
      geolocation health_check id latency_region marks name routing set_identifier ttl type values
      weight zone zone_id
    deleted: action changes changes.name changes.name.new changes.name.old changes.values changes.values.new
      changes.values.old comment name removed removed[].id removed[].kind removed[].name resource
      result
  aws_elastic_ip:
    planned, created: action changes changes.instance changes.instance.new changes.instance.old changes.name
      changes.name.new changes.name.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: association_id domain id instance_id marks marks.token
      name network_interface_id network_interface_owner_id private_ip public_ip tags tags.Name token
    deleted: action changes changes.holder changes.holder.new changes.holder.old changes.id changes.id.new
      changes.id.old changes.name changes.name.new changes.name.old comment name removed removed[].id
      removed[].kind removed[].name resource result
  aws_elb:
    planned, created: action changes changes.attributes changes.attributes.new changes.attributes.old
      changes.health_check changes.health_check.new changes.health_check.old changes.listeners changes.listeners.new
      changes.listeners.old changes.name changes.name.new changes.name.old changes.subnets changes.subnets.new
      changes.subnets.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get: attributes attributes.access_log attributes.access_log_prefix attributes.connection_draining
      attributes.cross_zone attributes.draining_timeout attributes.idle_timeout backends dns_name
      health_check health_check.healthy_threshold health_check.interval health_check.target health_check.timeout
      health_check.unhealthy_threshold hosted_zone_id hosted_zone_name id instance_ids listeners listeners[].instance_port
      listeners[].instance_protocol listeners[].policies listeners[].port listeners[].protocol marks
      marks.token name policies policy_names scheme security_group_ids subnet_ids tags token vpc_id
      zones
    list: backends dns_name health_check health_check.healthy_threshold health_check.interval health_check.target
      health_check.timeout health_check.unhealthy_threshold hosted_zone_id hosted_zone_name id instance_ids
      listeners listeners[].instance_port listeners[].instance_protocol listeners[].policies listeners[].port
      listeners[].protocol marks marks.token name policy_names scheme security_group_ids subnet_ids
      tags token vpc_id zones
    deleted: action changes changes.name changes.name.new changes.name.old comment name removed removed[].id
      removed[].kind removed[].name resource result
    created resource, unchanged resource: attributes attributes.access_log attributes.access_log_prefix
      attributes.connection_draining attributes.cross_zone attributes.draining_timeout attributes.idle_timeout
      backends dns_name health_check health_check.healthy_threshold health_check.interval health_check.target
      health_check.timeout health_check.unhealthy_threshold hosted_zone_id hosted_zone_name id instance_ids
      listeners listeners[].instance_port listeners[].instance_protocol listeners[].policies listeners[].port
      listeners[].protocol marks marks.token name policy_names scheme security_group_ids subnet_ids
      tags token vpc_id zones
  aws_iam_role:
    planned, created: action changes changes.instance_profile changes.instance_profile.new changes.instance_profile.old
      changes.name changes.name.new changes.name.old changes.policies changes.policies.new changes.policies.old
      comment name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: arn description id instance_profiles managed_policies
      marks marks.token max_session_duration name path permissions_boundary policies policies.read
      policies.read.Statement policies.read.Statement[].Action policies.read.Statement[].Effect policies.read.Statement[].Resource
      policies.read.Version tags token trust_policy trust_policy.Statement trust_policy.Statement[].Action
      trust_policy.Statement[].Effect trust_policy.Statement[].Principal trust_policy.Statement[].Principal.Service
      trust_policy.Version
    deleted: action changes changes.name changes.name.new changes.name.old comment name removed removed[].id
      removed[].kind removed[].name resource result
  aws_image:
    planned, created: action changes changes.instance changes.instance.new changes.instance.old changes.name
      changes.name.new changes.name.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: architecture created description id marks marks.token
      name owner_alias owner_id snapshots state state_reason tags token
    deleted: action changes changes.id changes.id.new changes.id.old changes.name changes.name.new
      changes.name.old comment name removed removed[].id removed[].kind removed[].name resource result
  aws_instance:
    planned, created: action changes changes.image changes.image.new changes.image.old changes.instance_type
      changes.instance_type.new changes.instance_type.old changes.name changes.name.new changes.name.old
      changes.subnet changes.subnet.new changes.subnet.old changes.volumes changes.volumes.new changes.volumes.old
      comment instance_ids name resource result
    unchanged: action changes comment instance_ids name resource result
    get, list, created resource, unchanged resource: architecture auto_scaling_group ebs_optimized
      hypervisor id image instance_profile instance_type kernel key_name launch_index launch_time
      marks marks.token metadata_options metadata_options.http_endpoint metadata_options.http_protocol_ipv6
      metadata_options.http_put_response_hop_limit metadata_options.http_tokens metadata_options.instance_metadata_tags
      monitoring name network_interface_ids placement_group private_dns_name private_ip public_dns_name
      public_ip ramdisk restart_pending root_device_name root_device_type security_group_ids source_dest_check
      spot spot_request_id state state_reason subnet_id tags tags.Name tenancy token virtualization_type
      volumes vpc_id zone
    failed: action changes comment name resource result
    deleted: action changes comment instance_ids name removed removed[].id removed[].kind removed[].name
      resource result
  aws_internet_gateway:
    planned, created: action changes changes.name changes.name.new changes.name.old changes.vpc changes.vpc.new
      changes.vpc.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: id marks marks.token name tags tags.Name token
      vpc_id
    deleted: action changes changes.id changes.id.new changes.id.old changes.name changes.name.new
      changes.name.old changes.vpc changes.vpc.new changes.vpc.old comment name removed removed[].id
      removed[].kind removed[].name resource result
  aws_key_pair:
    planned, created: action changes changes.name changes.name.new changes.name.old changes.public_key
      changes.public_key.new changes.public_key.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: fingerprint id key_type marks marks.token name
      public_key tags token
    deleted: action changes changes.id changes.id.new changes.id.old changes.name changes.name.new
      changes.name.old comment name removed removed[].id removed[].kind removed[].name resource result
  aws_launch_config:
    planned, created: action changes changes.image changes.image.new changes.image.old changes.instance_type
      changes.instance_type.new changes.instance_type.old changes.name changes.name.new changes.name.old
      changes.volumes changes.volumes.new changes.volumes.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get: arn assign_public_ip ebs_optimized id image instance_profile instance_type kernel key_name
      marks metadata_options monitoring name ramdisk security_group_ids spot tenancy user_data_sha256
      volumes volumes[].device_name volumes[].size
    list, created resource, unchanged resource: arn assign_public_ip ebs_optimized id image instance_profile
      instance_type kernel key_name metadata_options monitoring name ramdisk security_group_ids spot
      tenancy user_data_sha256 volumes volumes[].device_name volumes[].size
    deleted: action changes changes.name changes.name.new changes.name.old comment name removed removed[].id
      removed[].kind removed[].name resource result
  aws_launch_template:
    planned, created: action changes changes.image changes.image.new changes.image.old changes.instance_type
      changes.instance_type.new changes.instance_type.old changes.name changes.name.new changes.name.old
      changes.volumes changes.volumes.new changes.volumes.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: assign_public_ip declared_version default_version
      ebs_optimized foreign_versions id image instance_profile instance_tags instance_type kernel
      key_name latest_version marks marks.token metadata_options monitoring name placement_group ramdisk
      security_group_ids shutdown_behavior spot tags tenancy token user_data_sha256 volumes volumes[].device_name
      volumes[].size
    deleted: action changes changes.id changes.id.new changes.id.old changes.name changes.name.new
      changes.name.old comment name removed removed[].id removed[].kind removed[].name resource result
  aws_nat_gateway:
    planned, created: action changes changes.name changes.name.new changes.name.old changes.subnet
      changes.subnet.new changes.subnet.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: allocation_id connectivity id marks marks.token
      name network_interface_id private_ip public_ip state state_reason subnet_id tags tags.Name token
      vpc_id
    deleted: action changes changes.id changes.id.new changes.id.old changes.name changes.name.new
      changes.name.old comment name removed removed[].id removed[].kind removed[].name resource result
  aws_network_interface:
    planned, created: action changes changes.name changes.name.new changes.name.old changes.subnet
      changes.subnet.new changes.subnet.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: attachment_id attachment_state delete_on_termination
      description device_index id instance_id mac_address marks marks.token name private_ip public_ip
      requester_managed secondary_ips security_group_ids source_dest_check state subnet_id tags tags.Name
      token vpc_id zone
    deleted: action changes changes.id changes.id.new changes.id.old changes.name changes.name.new
      changes.name.old comment name removed removed[].id removed[].kind removed[].name resource result
  aws_peering_connection:
    planned, created: action changes changes.name changes.name.new changes.name.old changes.peer_vpc
      changes.peer_vpc.new changes.peer_vpc.old changes.state changes.state.new changes.state.old
      changes.vpc changes.vpc.new changes.vpc.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: id marks marks.token name owner_id peer_owner_id
      peer_region peer_vpc_id region state state_reason tags tags.Name token vpc_id
    deleted: action changes changes.id changes.id.new changes.id.old changes.name changes.name.new
      changes.name.old comment name removed removed[].id removed[].kind removed[].name resource result
  aws_route_table:
    planned, created: action changes changes.name changes.name.new changes.name.old changes.routes
      changes.routes.new changes.routes.old changes.subnets changes.subnets.new changes.subnets.old
      changes.vpc changes.vpc.new changes.vpc.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: associations id is_main main_association_id marks
      marks.token name other_routes routes routes[].destination routes[].internet_gateway routes[].state
      subnet_ids tags tags.Name token vpc_id
    deleted: action changes changes.id changes.id.new changes.id.old changes.name changes.name.new
      changes.name.old comment name removed removed[].id removed[].kind removed[].name resource result
  aws_security_group:
    planned, created: action changes changes.ingress changes.ingress.new changes.ingress.old changes.name
      changes.name.new changes.name.old changes.vpc changes.vpc.new changes.vpc.old comment name resource
      result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: description egress egress[].cidr egress[].protocol
      id ingress ingress[].cidr ingress[].group ingress[].ports ingress[].protocol marks marks.token
      name owner_id tags token vpc_id
    deleted: action changes changes.id changes.id.new changes.id.old changes.name changes.name.new
      changes.name.old comment name removed removed[].id removed[].kind removed[].name resource result
  aws_subnet:
    planned, created: action changes changes.cidr_block changes.cidr_block.new changes.cidr_block.old
      changes.name changes.name.new changes.name.old changes.vpc changes.vpc.new changes.vpc.old changes.zone
      changes.zone.new changes.zone.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: assign_ipv6 cidr_block id ipv6_cidr_block is_default
      map_public_ip marks marks.token name state tags tags.Name token vpc_id zone zone_id
    deleted: action changes changes.id changes.id.new changes.id.old changes.name changes.name.new
      changes.name.old comment name removed removed[].id removed[].kind removed[].name resource result
  aws_target_group:
    planned, created: action changes changes.attributes changes.attributes.new changes.attributes.old
      changes.health_check changes.health_check.new changes.health_check.old changes.name changes.name.new
      changes.name.old changes.port changes.port.new changes.port.old changes.vpc changes.vpc.new
      changes.vpc.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, created resource, unchanged resource: arn attributes health_check health_check.enabled health_check.healthy_threshold
      health_check.interval health_check.matcher health_check.path health_check.port health_check.protocol
      health_check.timeout health_check.unhealthy_threshold id load_balancer_arns marks marks.token
      name port protocol protocol_version tags target_type token vpc_id
    list: arn health_check health_check.enabled health_check.healthy_threshold health_check.interval
      health_check.matcher health_check.path health_check.port health_check.protocol health_check.timeout
      health_check.unhealthy_threshold id load_balancer_arns marks marks.token name port protocol
      protocol_version tags target_type token vpc_id
    deleted: action changes changes.id changes.id.new changes.id.old changes.name changes.name.new
      changes.name.old comment name removed removed[].id removed[].kind removed[].name resource result
  aws_volume:
    planned, created: action changes changes.device_name changes.device_name.new changes.device_name.old
      changes.instance changes.instance.new changes.instance.old changes.name changes.name.new changes.name.old
      changes.size changes.size.new changes.size.old changes.type changes.type.new changes.type.old
      changes.zone changes.zone.new changes.zone.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: attachment_state delete_on_termination device_name
      encrypted id instance_id iops kms_key marks marks.token name size snapshot state tags tags.Name
      throughput token type zone
    deleted: action changes changes.id changes.id.new changes.id.old changes.instance changes.instance.new
      changes.instance.old changes.name changes.name.new changes.name.old comment name removed removed[].id
      removed[].kind removed[].name resource result
  aws_vpc:
    planned, created: action changes changes.cidr_block changes.cidr_block.new changes.cidr_block.old
      changes.dns_hostnames changes.dns_hostnames.new changes.dns_hostnames.old changes.name changes.name.new
      changes.name.old changes.tags changes.tags.new changes.tags.old comment name resource result
    unchanged, failed: action changes comment name resource result
    get, created resource, unchanged resource: cidr_block cidr_blocks dhcp_options_id dns_hostnames
      dns_support id ipv6 ipv6_cidr_blocks is_default marks marks.token name owner_id state tags tags.Name
      tags.team tenancy token
    list: cidr_block cidr_blocks dhcp_options_id id ipv6 ipv6_cidr_blocks is_default marks marks.token
      name owner_id state tags tags.Name tags.team tenancy token
    deleted: action changes changes.id changes.id.new changes.id.old changes.name changes.name.new
      changes.name.old comment name removed removed[].id removed[].kind removed[].name resource result
  clc_server:
    planned, created: action changes changes.additional_disks changes.additional_disks.new changes.additional_disks.old
      changes.cpu changes.cpu.new changes.cpu.old changes.group changes.group.new changes.group.old
      changes.memory changes.memory.new changes.memory.old changes.name changes.name.new changes.name.old
      changes.public_ip changes.public_ip.new changes.public_ip.old changes.public_ip_ports changes.public_ip_ports.new
      changes.public_ip_ports.old changes.template changes.template.new changes.template.old comment
      name partially_created_server_ids resource result server_ids servers
    unchanged: action changes comment name partially_created_server_ids resource result server_ids
      servers
    get, list, created resource, unchanged resource: alert_policy_ids counted cpu created custom_fields
      description group_id id location managed_os marks marks.token memory name os_type private_ip
      private_ips public_ip public_ips state storage storage_type template token type
    failed: action changes comment name resource result
    deleted: action changes changes.server_ids changes.server_ids.new changes.server_ids.old comment
      name partially_created_server_ids removed removed[].id removed[].kind removed[].name resource
      result server_ids servers
  gcp_tpu:
    planned, created: action changes changes.accelerator_type changes.accelerator_type.new changes.accelerator_type.old
      changes.labels changes.labels.new changes.labels.old changes.name changes.name.new changes.name.old
      changes.runtime_version changes.runtime_version.new changes.runtime_version.old comment name
      resource result
    unchanged, failed: action changes comment name resource result
    get, list, created resource, unchanged resource: accelerator_type api_version cidr_block created
      data_disks description external_ips health id labels labels.team marks metadata_keys multislice
      name network network_endpoints network_endpoints[].port network_endpoints[].private_ip network_endpoints[].public_ip
      network_tags preemptible private_ip private_ips project public_ip public_ips queued queued_resource
      runtime_version service_account service_account_scopes spot state state_reason subnetwork tensorflow_version
      zone
    deleted: action changes changes.name changes.name.new changes.name.old comment name removed removed[].id
      removed[].kind removed[].name resource result
runner:
  apply:
    ? ''
    : confirm delete_data enroll enroll_timeout lock parallel pillar pillarenv plan progress prune
      saltenv sls stack target test
  destroy:
    ? ''
    : confirm delete_data lock parallel pillar pillarenv progress prune saltenv sls stack target test
  drift:
    ? ''
    : delete_data lock pillar pillarenv prune saltenv sls stack target
  enroll:
    ? ''
    : pillar pillarenv saltenv sls stack target test timeout
  export:
    ? ''
    : location overwrite path pillar pillarenv profile provider region saltenv sls stack vpc zone
  inventory:
    ? ''
    : locations pillar pillarenv profiles providers regions saltenv sls stack tags zones
  migrate:
    ? ''
    : overwrite path pillar pillarenv saltenv sls stack
  output:
    ? ''
    : pillar pillarenv saltenv sls stack
  plan:
    ? ''
    : delete_data lock pillar pillarenv prune saltenv save sls stack target
  policy:
    ? ''
    : delete_data lock pillar pillarenv prune read_only saltenv sls stack target
reports:
  plan: notes orphans result retcode states states[].changes states[].comment states[].function states[].id
    states[].kind states[].name states[].outcome states[].resource_id summary test totals totals.create
    totals.delete totals.failed totals.replace totals.skipped totals.unchanged totals.update
  apply: result retcode states states[].changes states[].comment states[].function states[].id states[].kind
    states[].name states[].outcome states[].resource_id summary test totals totals.create totals.delete
    totals.failed totals.replace totals.skipped totals.unchanged totals.update
  drift: drifted notes orphans result retcode states states[].changes states[].comment states[].function
    states[].id states[].kind states[].name states[].outcome states[].resource_id summary test totals
    totals.create totals.delete totals.failed totals.replace totals.skipped totals.unchanged totals.update
  inventory: errors machines machines[].id machines[].name machines[].private_ip machines[].profile
    machines[].provider machines[].public_ip machines[].region machines[].state machines[].tags machines[].tags.Name
    machines[].tags.team machines[].type result retcode summary
  export: count notes result retcode sls
  export to a file: count notes path result retcode summary
  destroy unconfirmed, destroy: notes orphans result retcode states states[].changes states[].comment
    states[].function states[].id states[].kind states[].name states[].outcome states[].removed states[].removed[].id
    states[].removed[].kind states[].removed[].name states[].resource_id summary test totals totals.create
    totals.delete totals.failed totals.replace totals.skipped totals.unchanged totals.update
  failed: error result retcode
attributes:
  aws_alarm: actions_enabled alarm_actions arn comparison datapoints_to_alarm description dimensions
    evaluation_periods id insufficient_data_actions metric name namespace ok_actions period state
    statistic tags threshold treat_missing_data unit
  aws_asg: arn capacity_rebalance cooldown desired_capacity health_check_grace_period health_check_type
    id instances launch_config launch_template launch_template_id launch_template_ids launch_template_version
    lifecycle_hooks load_balancers max_size min_size mixed_instances mixed_instances_policy name notifications
    placement_group propagate_tags roll scaling_policies scaling_policy_arns scheduled_actions state
    subnet_ids suspended_processes tags target_group_arns termination_policies zones
  aws_certificate: arn domains expires id in_use_by key_algorithm managed_by name state state_reason
    tags type validation_records validation_zone_ids
  aws_dhcp_options: dns_servers domain_name id name netbios_node_type netbios_servers ntp_servers
    tags
  aws_dns_record: alias alias_zone_id evaluate_health failover geolocation health_check id latency_region
    name routing set_identifier ttl type values weight zone zone_id
  aws_dns_zone: comment id managed_by name name_servers private tags vpc_ids
  aws_dynamodb_table: arn billing deletion_protection global_indexes hash_key id kms_key local_indexes
    name point_in_time_recovery range_key read_capacity state stream stream_arn tags ttl write_capacity
  aws_egress_only_gateway: id name tags vpc_id
  aws_elastic_ip: association_id domain id instance_id name network_interface_id network_interface_owner_id
    private_ip public_ip tags
  aws_elb: attributes backends dns_name health_check hosted_zone_id hosted_zone_name id instance_ids
    listeners name policies policy_names scheme security_group_ids subnet_ids tags vpc_id zones
  aws_iam_policy: arn description document id name path tags version
  aws_iam_role: arn description id instance_profiles managed_policies max_session_duration name path
    permissions_boundary policies tags trust_policy
  aws_image: architecture created description id name owner_alias owner_id snapshots state state_reason
    tags
  aws_instance: architecture auto_scaling_group ebs_optimized hypervisor id image instance_profile
    instance_type kernel key_name launch_index launch_time metadata_options monitoring name network_interface_ids
    placement_group private_dns_name private_ip public_dns_name public_ip ramdisk restart_pending
    root_device_name root_device_type security_group_ids source_dest_check spot spot_request_id state
    state_reason subnet_id tags tenancy virtualization_type volumes vpc_id zone
  aws_internet_gateway: id name tags vpc_id
  aws_key_pair: fingerprint id key_type name public_key tags
  aws_kms_key: alias arn description enabled id manager multi_region name policy rotation spec state
    tags usage
  aws_launch_config: arn assign_public_ip ebs_optimized id image instance_profile instance_type kernel
    key_name metadata_options monitoring name ramdisk security_group_ids spot tenancy user_data_sha256
    volumes
  aws_launch_template: assign_public_ip declared_version default_version ebs_optimized foreign_versions
    id image instance_profile instance_tags instance_type kernel key_name latest_version metadata_options
    monitoring name placement_group ramdisk security_group_ids shutdown_behavior spot tags tenancy
    user_data_sha256 volumes
  aws_load_balancer: arn attributes dns_name hosted_zone_id id ip_address_type listeners name scheme
    security_group_ids state state_reason subnet_ids tags type vpc_id
  aws_log_group: arn id kms_key name retention_days tags
  aws_nat_gateway: allocation_id connectivity id name network_interface_id private_ip public_ip state
    state_reason subnet_id tags vpc_id
  aws_network_interface: attachment_id attachment_state delete_on_termination description device_index
    id instance_id mac_address name private_ip public_ip requester_managed secondary_ips security_group_ids
    source_dest_check state subnet_id tags vpc_id zone
  aws_parameter: allowed_pattern arn data_type description id kms_key name tags tier type value version
  aws_peering_connection: id name owner_id peer_owner_id peer_region peer_vpc_id region state state_reason
    tags vpc_id
  aws_rds_instance: address arn auto_minor_upgrade backup_retention_days backup_window character_set
    cluster copy_tags_to_snapshot database deletion_protection domain domain_role encrypted engine
    engine_version id instance_class iops kms_key license_model maintenance_window max_storage monitoring_interval
    monitoring_role multi_az name option_group parameter_group parameters pending port public replica_of
    resource_id secret_arn security_group_ids state storage storage_type subnet_group subnet_ids tags
    username vpc_id zone
  aws_rds_parameter_group: arn description family id name parameters tags
  aws_rds_subnet_group: arn description id name subnet_ids tags vpc_id
  aws_resource: arn id identifier in_ledger name properties tags type
  aws_route_table: associations id is_main main_association_id name other_routes routes subnet_ids
    tags vpc_id
  aws_s3_bucket: acl arn block_public_access cors id kms_key lifecycle logging name notifications
    object_ownership policy region replication requester_pays tags versioning website
  aws_secret: arn description id kms_key name owning_service policy state tags
  aws_security_group: description egress id ingress name owner_id tags vpc_id
  aws_sns_topic: arn content_based_deduplication display_name encrypted id kms_key name policy subscriptions
    tags
  aws_sqs_queue: arn content_based_deduplication dead_letter_queue deduplication_scope delay encrypted
    id key_reuse_period kms_key max_message_size max_receive_count name policy receive_wait redrive_allow_policy
    retention tags throughput_limit url visibility_timeout
  aws_subnet: assign_ipv6 cidr_block id ipv6_cidr_block is_default map_public_ip name state tags vpc_id
    zone zone_id
  aws_target_group: arn attributes health_check id load_balancer_arns name port protocol protocol_version
    tags target_type vpc_id
  aws_volume: attachment_state delete_on_termination device_name encrypted id instance_id iops kms_key
    name size snapshot state tags throughput type zone
  aws_vpc: cidr_block cidr_blocks dhcp_options_id dns_hostnames dns_support id ipv6 ipv6_cidr_blocks
    is_default name owner_id state tags tenancy
  aws_vpc_endpoint: dns_name dns_zone_id id name network_interface_ids policy private_dns route_table_ids
    security_group_ids service service_name state state_reason subnet_ids tags type vpc_id
  clc_server: alert_policy_ids counted cpu created custom_fields description group_id id location
    managed_os memory name os_type private_ip private_ips public_ip public_ips state storage storage_type
    template type
  gcp_tpu: accelerator_type api_version cidr_block created data_disks description external_ips health
    id labels metadata_keys multislice name network network_endpoints network_tags preemptible private_ip
    private_ips project public_ip public_ips queued queued_resource runtime_version service_account
    service_account_scopes spot state state_reason subnetwork tensorflow_version zone
sandbox flags: --dropped --flicker --lag --latency --log --lost-replies --page-size --port --rate-limits
  --seed --stale --throttle
sandbox variables: AWS_DEFAULT_REGION AWS_ENDPOINT_URL CLC_V2_API_PASSWD CLC_V2_API_URL CLC_V2_API_USERNAME
  CLOUDSDK_API_ENDPOINT_OVERRIDES_TPU CLOUDSDK_CONFIG GCE_METADATA_HOST GCE_METADATA_IP GOOGLE_APPLICATION_CREDENTIALS
  GOOGLE_CLOUD_PROJECT NO_GCE_CHECK SANDBOX_IMAGE
sandbox:
  salt_ext.sandbox:
    FastClock: null
    Faults: lag=0.0 flicker=0.3 stale=0.0 throttle=0.0 lost_replies=0.0 dropped=0.0 page_size=0 latency=0.0
      seed=0 rate_limits=False
    Sandbox: faults=None clock=time port=0
  Sandbox:
    add_image: image_id name=None **
    add_resource_type: schema **
    add_route: table_id **
    after: name action **
    allowed: null
    aws: service region='us-east-1' access_key=None
    aws_settings: null
    calls: null
    clc: null
    count_calls: name='*'
    crashes: null
    denied: null
    drop_reply: name **
    drop_request: name **
    env: ''
    faults: null
    hide_new: kind reads=0 seconds=0 after=0
    image: null
    leftovers: ''
    refuse: name code message='Refused.' status=400 **
    serving: group_name
    sick_image: null
    throttled: null
    tpu: null
    true_ids: kind name=None
    true_properties: type_name
    url: null
    write_console: instance_id text
    writes: ''
  Sandbox.clc:
    add_account: alias location='UC1'
    add_alert_policy: name alias='SALT'
    add_anti_affinity_policy: name location='UC1' alias='SALT'
    add_autoscale_policy: name alias='SALT'
    add_custom_field: name required=False alias='SALT'
    add_group: name parent=None location='UC1' alias='SALT' **
    add_network: cidr=None location='UC1' alias='SALT'
    add_server: name group='Default Group' location='UC1' alias='SALT' building=0 **
    add_template: name
    alias: null
    edit_server: server_id **
    env: ''
    error: call status code message
    expire_tokens: ''
    fail_next: job times=1
    fail_next_build: times=1 keep_server=False
    fail_next_shutdown: times=1
    jobs: ''
    leftovers: ''
    location: null
    password: null
    remove_server: server_id
    requests: null
    secrets: ''
    server: server_id
    servers: name=None
    set_defaults: group='Default Group' **
    slow_next: job seconds times=1
    template: null
    throttled: call
    true_ids: kind name
    username: null
  Sandbox.tpu:
    add_accelerator_type: name kind='V4' topology='2x2x1'
    add_node: node_id state='READY' api_version='v2' settles_in=None zone='us-central1-b' **
    add_project: project
    add_version: version api_version='v2'
    add_zone: zone
    edit_node: node_id health=None **
    env: ''
    error: call status code message
    exceed_quota: operation='create_node' times=1 at_once=False
    expire_tokens: ''
    fail_next: operation code=13 message='An internal error.' times=1
    hold_queue: ''
    lack_capacity: operation='create_node' times=1
    leftovers: ''
    node: node_id
    nodes: ''
    operations: ''
    preempt: node_id
    project: null
    queued_resource: queued_id
    release_queue: ''
    remove_node: node_id
    requests: null
    retire_v1: ''
    secrets: ''
    service_account: null
    set_state: node_id state settles_in=None
    slow_next: operation seconds times=1
    throttled: call
    true_ids: kind name
    zone: null
  Sandbox.aws_settings:
    dead_token_replays: null
    failing_launches: null
    failing_requests: null
    launch_configurations: null
    low_priority_process: null
    no_capacity: null
    optimizing_seconds: null
    policy: null
    rules_as_spelt: null
    undeletable_snapshots: null
    withheld_types: null
  Faults:
    dropped: null
    flicker: null
    lag: null
    latency: null
    seed: null
    stale: null
    throttle: null
  FastClock: {}
  Script:
    fired: null
    skip: null
    times: null
    when: null
  Hiding:
    after: null
    fired: null
    kind: null
    reads: null
    resource_id: null
    seconds: null
  Call:
    access_key: null
    name: null
    params: null
    protocol: null
    region: null
    request: null
    service: null
    write: null

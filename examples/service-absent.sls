# Takes service.sls down with its data, as `infra.destroy service confirm=True delete_data=True` does.
# The database's final snapshot stays, with the key that it needs.
{% set domain = pillar.get('domain') or 'shop.example' %}

www.{{ domain }}:
  aws_dns_record.absent:
    - zone: {{ domain }}
    - type: A

shop-servers:
  aws_asg.absent:
    - force: True

shop-balancer:
  aws_load_balancer.absent: []

shop-targets:
  aws_target_group.absent: []

shop-template:
  aws_launch_template.absent: []

shop-role:
  aws_iam_role.absent: []

shop-access:
  aws_iam_policy.absent: []

shop-db:
  aws_rds_instance.absent:
    - delete_data: True

shop-logs:
  aws_log_group.absent:
    - delete_data: True

shop-alerts:
  aws_sns_topic.absent: []

shop-jobs:
  aws_sqs_queue.absent:
    - delete_data: True

shop-failed-jobs:
  aws_sqs_queue.absent:
    - delete_data: True

shop-assets:
  aws_s3_bucket.absent:
    - delete_data: True

shop-key:
  aws_kms_key.absent:
    - delete_data: True

shop-certificate:
  aws_certificate.absent: []

{% if not pillar.get('domain') %}
shop.example:
  aws_dns_zone.absent: []
{% endif %}

shop-data:
  aws_security_group.absent:
    - vpc: shop-vpc

shop-app:
  aws_security_group.absent:
    - vpc: shop-vpc

shop-edge:
  aws_security_group.absent:
    - vpc: shop-vpc

shop-s3-endpoint:
  aws_vpc_endpoint.absent:
    - vpc: shop-vpc

shop-routes:
  aws_route_table.absent:
    - vpc: shop-vpc

shop-a:
  aws_subnet.absent:
    - vpc: shop-vpc

shop-b:
  aws_subnet.absent:
    - vpc: shop-vpc

shop-gateway:
  aws_internet_gateway.absent: []

shop-vpc:
  aws_vpc.absent: []

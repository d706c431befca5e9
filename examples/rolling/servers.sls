# Two plain instances behind a balancer. Pillar: image (an AMI that serves /health on port 8080),
# instance_type and zones (two availability zones).
{% set zones = pillar.get('zones') or ['us-east-1a', 'us-east-1b'] %}

app-vpc:
  aws_vpc.present:
    - cidr_block: 10.50.0.0/16

app-group:
  aws_security_group.present:
    - vpc: app-vpc
    - ingress:
      - {protocol: tcp, ports: [80, 8080], cidr: 10.50.0.0/16}

{% for number in (1, 2) %}
app-subnet-{{ number }}:
  aws_subnet.present:
    - vpc: app-vpc
    - cidr_block: 10.50.{{ number }}.0/24
    - zone: {{ zones[loop.index0] }}

app-{{ number }}:
  aws_instance.running:
    - image: {{ pillar['image'] }}
    - instance_type: {{ pillar.get('instance_type', 't3.micro') }}
    - subnet: app-subnet-{{ number }}
    - security_groups: [app-group]
{% endfor %}

app-targets:
  aws_target_group.present:
    - vpc: app-vpc
    - port: 8080
    - health_check: {path: /health}
    - deregistration_delay: 30
    - targets: [app-1, app-2]

app-balancer:
  aws_load_balancer.present:
    - scheme: internal
    - subnets: [app-subnet-1, app-subnet-2]
    - security_groups: [app-group]
    - listeners:
      - {port: 80, target_group: app-targets}

main:
  aws_vpc.present:
    - cidr_block: 10.0.0.0/16
{% for index in range(200) %}
net-{{ index }}:
  aws_subnet.present:
    - vpc: main
    - cidr_block: 10.0.{{ index }}.0/24
{% endfor %}

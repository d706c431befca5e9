# A Lambda function that runs every night. Only its role is a kind of ours: the rest goes through
# AWS Cloud Control, with the property names that CloudFormation has.
report-role:
  aws_iam_role.present:
    - trust_policy:
        Version: '2012-10-17'
        Statement:
          - {Effect: Allow, Action: 'sts:AssumeRole', Principal: {Service: lambda.amazonaws.com}}

report:
  aws_resource.present:
    - type: AWS::Lambda::Function
    - properties:
        Role: {{ salt['aws_iam_role.ref']('report-role', 'arn') }}
        Runtime: python3.13
        Handler: index.handler
        Timeout: 30
        Code:
          ZipFile: |
            def handler(event, context):
                print("Good morning")

report-nightly:
  aws_resource.present:
    - type: AWS::Events::Rule
    - properties:
        ScheduleExpression: cron(0 3 * * ? *)
        Targets:
          - Id: report
            Arn: {{ salt['aws_resource.ref']('report', 'Arn') }}

# A permission has no name and no tags. With `key`, one that is there already is used.
report-permission:
  aws_resource.present:
    - type: AWS::Lambda::Permission
    - key: [Principal, SourceArn]
    - properties:
        FunctionName: report
        Action: lambda:InvokeFunction
        Principal: events.amazonaws.com
        SourceArn: {{ salt['aws_resource.ref']('report-nightly', 'Arn') }}
